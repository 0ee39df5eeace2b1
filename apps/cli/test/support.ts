import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { Config } from '@oclif/core';
import { onTestFinished, vi } from 'vitest';
import { commands } from '../src/commands/index.js';

// No commands are named here, so that the tests need no build.
export const config = await Config.load({
  root: fileURLToPath(new URL('.', import.meta.url)),
  pjson: { name: 'k0sway', version: '1.2.3', oclif: { bin: 'k0sway', topicSeparator: ' ' } },
  userPlugins: false,
});

/** Works in an empty folder, which is the home too. */
export function enterScratch() {
  const [folder, before] = [mkdtempSync(join(tmpdir(), 'k0sway-cli-')), process.cwd()];
  process.chdir(folder);
  for (const name of ['HOME', 'XDG_CONFIG_HOME', 'XDG_CACHE_HOME']) vi.stubEnv(name, folder);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    process.chdir(before);
    rmSync(folder, { recursive: true });
  });
}

export async function k0sway(id: string, argv: string[] = [], stdin = '') {
  const printed = { stdout: '', stderr: '' };
  const spies = [
    vi
      .spyOn(process, 'stdin', 'get')
      .mockReturnValue(Readable.from([Buffer.from(stdin)]) as typeof process.stdin),
    ...(['stdout', 'stderr'] as const).map((name) =>
      vi.spyOn(process[name], 'write').mockImplementation((text) => Boolean((printed[name] += text))),
    ),
  ];
  try {
    await commands[id]!.run(argv, config);
    return { ...printed, exit: process.exitCode ?? 0 };
  } finally {
    for (const spy of spies) spy.mockRestore();
    process.exitCode = undefined;
  }
}

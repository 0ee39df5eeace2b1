import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openSandbox, startSandbox } from '../src/index.js';
import { chooseK0s } from '../src/sandbox/k0s-choice.js';
import { removeFiles } from '../src/sandbox/removal.js';
import { Arguments } from '../src/stand-in/arguments.js';
import { serviceArguments, systemdUnit } from '../src/stand-in/commands/unit.js';

describe('sandbox options', () => {
  it.each([
    ['stand-in@1.33.4', { kind: 'stand-in', version: 'v1.33.4+k0s.0' }],
    ['v1.35.1-rc.1+k0s.2', { kind: 'release', version: 'v1.35.1-rc.1+k0s.2' }],
  ])('read the k0s %s', async (text, expected) => {
    expect(await chooseK0s(text)).toEqual(expected);
  });

  it.each([
    [{ k0s: 'stand-in@new' }, 'is not a k0s version'],
    [{ k0s: './missing' }, 'neither a k0s version nor a file'],
    [{ k0s: 'v1.36.3', imageBundles: ['./missing.tar'] }, './missing.tar is not a file'],
    [{ k0s: 'v1.36.3', imageBundles: [tmpdir()] }, 'is not a file'],
    [{ imageBundles: [process.execPath] }, 'The stand-in runs no images'],
    [{ workers: 201 }, 'from 0 to 200, not 201'],
    [{ controllers: 0, workers: 0 }, 'from 1 to 200, not 0'],
    [{ latencyMs: -1 }, 'from 0 to 5000, not -1'],
  ])('are refused when they are %o', async (options, message) => {
    const started = startSandbox({ dir: join(tmpdir(), 'unused'), controllers: 1, workers: 1, ...options });
    await expect(started).rejects.toMatchObject({ kind: 'usage', message: expect.stringContaining(message) });
  });

  it("never lead to a user's own cluster file being overwritten", async () => {
    const dir = mkdtempSync(join(tmpdir(), 'project-'));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    writeFileSync(join(dir, 'k0sway.yaml'), 'mine');
    await expect(startSandbox({ dir, controllers: 1, workers: 0 })).rejects.toMatchObject({
      kind: 'refused',
    });
    await expect(openSandbox(dir)).rejects.toMatchObject({ code: 'sandbox-not-found' });
    expect(readFileSync(join(dir, 'k0sway.yaml'), 'utf8')).toBe('mine');
  });

  it('never take a project for the sandbox in its default folder', async () => {
    const dir = mkdtempSync(join(tmpdir(), 'project-'));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const inner = join(dir, '.sandbox');
    mkdirSync(join(inner, '.sandbox'), { recursive: true });
    writeFileSync(join(inner, '.sandbox/state.json'), '{}');
    writeFileSync(join(inner, 'k0sway.yaml'), "the sandbox's");
    const start = () => startSandbox({ dir, controllers: 1, workers: 0 });
    await expect(start()).rejects.toThrow(`${inner} exists`);
    writeFileSync(join(dir, 'k0sway.yaml'), 'mine');
    await expect(start()).rejects.toThrow('k0sway.yaml exists');

    await removeFiles(dir);
    expect(existsSync(join(inner, 'k0sway.yaml'))).toBe(true);
    await removeFiles(inner);
    expect(existsSync(inner)).toBe(false);
    expect(readFileSync(join(dir, 'k0sway.yaml'), 'utf8')).toBe('mine');
  });
});

describe("the stand-in's install", () => {
  it('writes the command line that k0s 1.34.3 writes', () => {
    const given = ['--token-file', '/etc/k0s/t', '--labels', 'a=b,c=d', '--labels', 'e=f', '--force'];
    const args = serviceArguments('worker', new Arguments([...given, '--kubelet-extra-args', '--a=1 --v=1']));
    expect(systemdUnit({ binary: '/bin/k0s', args, environment: [] })).toContain(
      'ExecStart=/bin/k0s worker --kubelet-extra-args=--a=1\\x20--v=1 --labels=a=b,c=d,e=f --token-file=/etc/k0s/t\n',
    );
  });

  it("refuses a controller's flag on a worker", () => {
    expect(() => serviceArguments('worker', new Arguments(['-c', 'x']))).toThrow('unknown flag: --config');
  });
});

import { existsSync, writeFileSync } from 'node:fs';
import { FAULTS_FILE, type Build, type StandInFaults } from './build.js';
import { readJson } from './files.js';

export function withHostFaults(build: Build): Build {
  const onHost = existsSync(FAULTS_FILE) ? readJson<StandInFaults>(FAULTS_FILE) : {};
  const commands = { ...build.faults.commands, ...onHost.commands };
  return { ...build, faults: { ...build.faults, ...onHost, commands } };
}

export function failOnRequest({ faults }: Build, words: readonly string[]): void {
  for (const [command, when] of Object.entries(faults.commands ?? {})) {
    const marker = `${FAULTS_FILE}.${encodeURIComponent(command)}`;
    if (!`${words.join(' ')} `.startsWith(`${command} `)) continue;
    if (when === 'once' && existsSync(marker)) continue;
    if (when === 'once') writeFileSync(marker, '');
    throw new Error(`${command} failed on request`);
  }
}

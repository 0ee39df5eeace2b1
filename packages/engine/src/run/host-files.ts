import { environmentFiles, k0sConfigText } from '@k0sway/config';
import type { MaybeSensitive } from '@k0sway/secrets';
import type { WantedFile } from '../artifacts/artifact.js';
import type { Target } from '../declare/declaration.js';
import { installArguments } from '../host/unit.js';

/** The binary as a file to deliver. Absent when the host has it in place. */
export function binaryFile({ binary: { artifact, sha256 }, facts, install }: Target): WantedFile | undefined {
  if (!artifact || sha256 === facts.binary?.sha256) return undefined;
  return { destination: install.paths.binary, mode: 0o755, directoryMode: 0o755, artifact };
}

export function filesNamed({ files }: Target, destinations: readonly string[]): WantedFile[] {
  return files.filter(({ destination }) => destinations.includes(destination));
}

/** The service's environment files, unless they would be new and empty. */
export function environmentText({ facts, install }: Target): [string, MaybeSensitive][] {
  if (Object.keys({ ...facts.unit?.environment, ...install.environment }).length === 0) return [];
  const files = environmentFiles(facts.machine.init ?? 'systemd', install.service, install.environment);
  return files.map(({ path, content }) => [path, content]);
}

export function configText({ config, install }: Target): [string, MaybeSensitive][] {
  return config ? [[install.paths.config, k0sConfigText(config)]] : [];
}

export function unitArguments({ facts, install }: Target): string[] {
  return installArguments(facts.machine.init ?? 'systemd', install.command, install.flags);
}

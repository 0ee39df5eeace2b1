import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import {
  type Architecture,
  environmentFiles,
  flagValue,
  type InitSystem,
  type Install,
} from '@k0sway/config';
import { installArguments } from '@k0sway/engine';
import { join } from 'shlex';
import type { Download } from './releases.js';

const MACHINES: Record<Architecture, string> = {
  amd64: 'x86_64',
  arm64: 'aarch64',
  arm: 'armv*',
  riscv64: 'riscv64',
};

/** Without comments and empty lines, since clouds limit the size of user data. */
const FUNCTIONS = readFileSync(new URL('../../scripts/node.sh', import.meta.url), 'utf8').replace(
  /^(?:#.*)?\n/gm,
  '',
);

interface Steps {
  before: readonly string[];
  /** Empty when the machine has k0s. */
  downloads: readonly Download[];
  install: Install;
  after: readonly string[];
}

/** The script that makes a machine a node. It ends at the first step that fails. */
export function bootstrapScript({ before, downloads, install, after }: Steps): string {
  const { binary } = install.paths;
  const socket = flagValue(install.flags, 'status-socket');
  const lines = [
    `export PATH="$PATH":${join([posix.dirname(binary)])}`,
    ...userSteps('preStartCommands', before),
    ...step('download', downloadLines(binary, downloads)),
    ...step('install', installLines(install)),
    ...step('start', [
      join([binary, 'start']),
      join(['k0sway_await', binary, 'status', ...(socket ? [`--status-socket=${socket}`] : [])]),
    ]),
    ...userSteps('postStartCommands', after),
    'k0sway_succeed',
  ];
  return `#!/bin/sh\n${FUNCTIONS}\n${lines.join('\n')}\n`;
}

function step(name: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [join(['k0sway_begin', name]), ...lines] : [];
}

function userSteps(field: string, commands: readonly string[]): string[] {
  return commands.flatMap((command, index) => step(`${field}[${index}]`, [join(['k0sway_run', command])]));
}

function downloadLines(binary: string, downloads: readonly Download[]): string[] {
  if (downloads.length === 0) return [];
  const choices = downloads.map(({ arch, url, sha256 }) => {
    const source = url.startsWith('oci://')
      ? ['oci', url.slice('oci://'.length)]
      : ['http', JSON.stringify(url)];
    return `  ${MACHINES[arch]}) ${join(['k0sway_download', binary, sha256, ...source])} ;;`;
  });
  return [
    'case $(uname -m) in',
    ...choices,
    '  *) k0sway_fail "No digest was given for $(uname -m)." ;;',
    'esac',
  ];
}

/** The init system is known only on the machine, and each escapes flags in its own way. */
function installLines({ paths, command, flags, service, environment }: Install): string[] {
  const linesFor = (init: InitSystem): string => {
    const write = (Object.keys(environment).length > 0 ? environmentFiles(init, service, environment) : [])
      .filter(({ content }) => content.reveal() !== '')
      .map(({ path, content }) => ['k0sway_write_private', path, content.reveal()]);
    const run = [paths.binary, 'install', ...installArguments(init, command, flags), '--force'];
    return [...write, run].map((words) => join(words)).join('\n');
  };
  const [openrc, systemd] = [linesFor('openrc'), linesFor('systemd')];
  return openrc === systemd ? [systemd] : ['if k0sway_has_openrc; then', openrc, 'else', systemd, 'fi'];
}

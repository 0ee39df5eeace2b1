import type { Architecture } from '@k0sway/config';
import { linesOf, type Sections } from '../host/sections.js';
import type { Init } from '../host/unit.js';
import type { Machine } from './facts.js';

const ARCHITECTURES: readonly (readonly [RegExp, Architecture])[] = [
  [/^(x86_64|amd64)$/, 'amd64'],
  [/^(aarch64|arm64)$/, 'arm64'],
  [/^(armv[78]l?|arm|armhf|aarch32)$/, 'arm'],
  [/^riscv64$/, 'riscv64'],
];

export function parseMachine(sections: Sections, receivedAt: number): Machine {
  const text = (name: string): string | undefined => sections.get(name)?.trim() || undefined;
  const hardware = text('machine') ?? '';
  return {
    hostname: text('hostname') ?? '',
    machineId: text('machine-id'),
    bootId: text('boot-id'),
    hardware,
    arch: ARCHITECTURES.find(([pattern]) => pattern.test(hardware))?.[1],
    init: text('init') as Init | undefined,
    clockOffsetMs: Number(text('time')) * 1000 - receivedAt,
    memoryBytes: kibibytes(/\d+/.exec(text('memory') ?? '')?.[0]),
    freeDiskBytes: kibibytes(/ (\d+) +\d+% /.exec(text('disk') ?? '')?.[1]),
    cgroups: parseCgroups(sections),
    selinuxEnforcing: text('selinux') === '1',
    lacksNameserver: sections.has('no-nameserver'),
    addresses: linesOf(text('addresses')).flatMap(parseAddress),
    defaultInterface: / dev (\S+)/.exec(text('default-route') ?? '')?.[1],
    listeningPorts: linesOf(text('listening')).map(parsePort),
    writableBinDirectory: text('writable-bin'),
  };
}

/** A line of `ip -o address`. An address that will not last is passed over. */
function parseAddress(line: string): Machine['addresses'] {
  const [, name, address] = /^\d+: +([^\s@]+)\S* +inet6? ([^\s/]+)/.exec(line) ?? [];
  const lasts = !/ (temporary|deprecated) /.test(line);
  return name && address && lasts ? [{ interface: name, address }] : [];
}

/** A line of /proc/net/tcp. */
function parsePort(line: string): number {
  return parseInt(/:([0-9A-F]{4}) /.exec(line)?.[1] ?? '', 16);
}

function kibibytes(count: string | undefined): number | undefined {
  return count === undefined ? undefined : Number(count) * 1024;
}

function parseCgroups(sections: Sections): Machine['cgroups'] {
  const unified = sections.get('cgroup-v2');
  if (unified !== undefined) return { version: 2, controllers: unified.trim().split(' ') };
  const controllers = linesOf(sections.get('cgroup-v1')).flatMap(
    (path) => path.split('/')[4]?.split(',') ?? [],
  );
  // With nothing mounted, the shell leaves its pattern as it is.
  return { version: 1, controllers: controllers.filter((name) => name !== '*') };
}

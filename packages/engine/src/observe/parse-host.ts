import {
  parseEnvironmentFile,
  parseK0sConfig,
  parseSecretsFile,
  parseVersion,
  roleOf,
  type ValueMap,
} from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';
import { sha256 } from '../digest.js';
import { linesOf, type Sections } from '../host/sections.js';
import { commandFlags, type Init, unitWords } from '../host/unit.js';
import { parseDropIns } from './drop-ins.js';
import type { DirectoryFacts, FileFacts, HostFacts, Process, Unit } from './facts.js';
import { parseMachine } from './parse-machine.js';
import { parseNode } from './parse-node.js';
import { parseCertificates, parseDetails, parseRoll } from './parse-upkeep.js';
import { parseRecord } from './record.js';
import { sqlitePath } from './state.js';

/** `files` are the paths that the probe was asked about, in order. */
export function parseHost(host: string, sections: Sections, files: readonly string[]): HostFacts {
  const machine = parseMachine(sections, Date.now());
  const record = parseRecord(sections.get('record'), host);
  const [binaryPath = '', dataDir = '', config = '', token = ''] = linesOf(sections.get('paths'));
  const binarySha256 = sections.get('binary');
  const binaryVersion = sections.has('version')
    ? versionIn(sections.get('version'))
    : record?.binary?.version;
  const configText = sections.get('config');
  const k0sConfig = readableConfig(configText);
  const unit = parseUnit(sections, machine.init ?? 'systemd');
  const paths = { binary: binaryPath, dataDir, config, token };
  const databases = [`${dataDir}/db/state.db`, sqlitePath({ config: k0sConfig, unit, record, paths })];
  const hasSqlite = linesOf(sections.get('sqlite')).some((path) => databases.includes(path));
  const kubelet = sections.get('kubelet-config');
  const kubeletCa = /certificate-authority-data: *(\S+)/.exec(kubelet ?? '')?.[1];

  return {
    machine,
    record,
    node: parseNode(sections),
    certificates: parseCertificates(sections),
    roll: parseRoll(sections.get('roll')),
    details: parseDetails(sections),
    lastLock: sections.get('last-lock') ?? '',
    paths,
    directories: {
      data: parseDirectory(sections.get('data-directory')),
      kubelet: parseDirectory(sections.get('kubelet-directory')),
    },
    binary: binarySha256 === undefined ? undefined : { sha256: binarySha256, version: binaryVersion },
    unit,
    process: parseProcess(sections, binaryVersion),
    config: k0sConfig,
    configSha256: configText === undefined ? undefined : sha256(configText),
    caCertificate: sections.get('ca') || (kubeletCa && Buffer.from(kubeletCa, 'base64').toString()),
    datastore: sections.has('etcd-data') ? 'etcd' : hasSqlite ? 'kine' : undefined,
    etcdVersion: /etcd Version: (\S+)/.exec(sections.get('etcd-version') ?? '')?.[1],
    kubeletServer: /server: *(\S+)/.exec(kubelet ?? '')?.[1],
    tokenSha256: sections.get('token'),
    apiReady: sections.has('api-ready'),
    dropIns: {
      present: parseDropIns(sections, 'drop-in'),
      original: parseDropIns(sections, 'original-drop-in'),
    },
    files: Object.fromEntries(files.flatMap((path, index) => parseFile(path, sections.get(`file-${index}`)))),
    originals: linesOf(sections.get('originals')).map((path) => path.slice(1)),
    stacks: parseStacks(sections),
    transaction: sections.get('transaction'),
  };
}

function versionIn(output: string | undefined): string | undefined {
  return parseVersion(output?.trim() ?? '')?.text;
}

function parseUnit(sections: Sections, init: Init): Unit | undefined {
  const text = sections.get('unit');
  if (text === undefined) return undefined;
  const service = sections.get('service') as Unit['service'];
  const flags = commandFlags(unitWords(init, text));
  const recorded = sections.get('recorded-unit');
  const dropIn = sections.get('environment') ?? '';
  const inUnit = parseEnvironmentFile(init, text);
  const inDropIn = parseEnvironmentFile(init, dropIn);
  const secrets = /^EnvironmentFile=/m.test(dropIn) ? parseSecretsFile(sections.get('secrets') ?? '') : {};
  const exposed = [
    ...Object.keys(inDropIn).map((name) => [name, 'drop-in'] as const),
    ...Object.keys(inUnit).map((name) => [name, 'unit'] as const),
  ];
  return {
    service,
    role: roleOf(service === 'k0sworker' ? 'worker' : 'controller', flags),
    flags,
    enabled: sections.has('enabled'),
    sha256: sha256(text),
    recordedSha256: recorded ? sha256(recorded) : undefined,
    environment: hidden(Object.entries({ ...inUnit, ...inDropIn, ...secrets })),
    exposed: init === 'systemd' ? Object.fromEntries(exposed) : {},
  };
}

function parseProcess(sections: Sections, binaryVersion: string | undefined): Process | undefined {
  const words = sections.get('arguments')?.split('\0').slice(1, -1);
  if (!words?.length) return undefined;
  const pairs = (sections.get('process-environment') ?? '').split('\0').filter(Boolean);
  return {
    pid: Number(sections.get('pid')),
    version: sections.has('running-version') ? versionIn(sections.get('running-version')) : binaryVersion,
    flags: commandFlags(words),
    environment: hidden(
      pairs.map((pair) => [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)]),
    ),
  };
}

/** Nothing says which of a host's variables are secrets, so all are treated as such. */
function hidden(entries: readonly (readonly [string, string])[]): Record<string, Sensitive> {
  return Object.fromEntries(entries.map(([name, value]) => [name, new Sensitive(value)]));
}

function readableConfig(text: string | undefined): ValueMap | undefined {
  try {
    return text === undefined ? undefined : parseK0sConfig(text);
  } catch {
    return undefined;
  }
}

function parseDirectory(text: string | undefined): DirectoryFacts | undefined {
  const [realPath, ...entries] = linesOf(text);
  return realPath === undefined ? undefined : { realPath, entries };
}

function parseFile(path: string, line: string | undefined): [string, FileFacts][] {
  if (line === undefined) return [];
  const [digest = '', mode = '', ...owners] = line.trim().split(' ');
  const file = { sha256: digest, mode: parseInt(mode, 8), user: owners.slice(0, 2), group: owners.slice(2) };
  return [[path, file]];
}

function parseStacks(sections: Sections): HostFacts['stacks'] {
  const names = linesOf(sections.get('stack-names')).filter((name) => name !== '*/');
  const stacks = new Map<string, Record<string, string>>(names.map((name) => [name.slice(0, -1), {}]));
  for (const line of linesOf(sections.get('stack-files'))) {
    const [, digest, stack = '', file] = /^([0-9a-f]{64}) [ *]([^/]+)\/(.+)$/.exec(line) ?? [];
    const files = stacks.get(stack);
    if (files && digest && file) files[file] = digest;
  }
  return Object.fromEntries(stacks);
}

import { isController, runsPods } from '@k0sway/config';
import { snapshot } from '@k0sway/drift';
import { randomUUID } from 'node:crypto';
import type { WantedFile } from '../artifacts/artifact.js';
import { givenName } from '../host/select.js';
import type { HostFacts } from '../observe/facts.js';
import { type HostRecord, RECORD_FORMAT } from '../observe/record.js';
import { configForm, fileSnapshots, flagsForm } from './applied.js';
import type { Target } from './declaration.js';
import { readsDynamically } from './k0s-config.js';
import { isFresh } from './roster.js';
import type { Setting } from './setting.js';

type Described = Omit<Target, 'record'>;

/** The host's record after the run. What lies outside the run stays as it was recorded. */
export function recordOf(target: Described, { name, generation, workers }: Setting): HostRecord {
  const { host, facts, aspects, install, binary, files } = target;
  const before = target.intent === 'rebuild' ? undefined : facts.record;
  const record: HostRecord = {
    ...before,
    format: RECORD_FORMAT,
    id: facts.record?.id ?? randomUUID(),
    cluster: name,
    host: givenName(host) ?? facts.record?.host,
    phase: 'installed',
    autopilot: undefined,
    role: host.role,
    nodeName: target.nodeName,
    paths: install.paths,
    derived: aspects.has('service') ? target.derived : (before?.derived ?? target.derived),
    created: withCreated(before?.created, files, facts),
    files: aspects.has('files') ? fileSnapshots(files) : { ...before?.files, ...fileSnapshots(files) },
  };
  if (aspects.has('binary') && binary.version) {
    record.binary = { sha256: binary.sha256, version: binary.version, owned: ownsBinary(target) };
  }
  if (aspects.has('service')) {
    record.flags = snapshot(flagsForm(install.flags, host.secretFlags));
    record.environment = snapshot(install.environment);
  }
  if (aspects.has('config'))
    record.config = snapshot(configForm(target.config, readsDynamically(install.flags)));
  if (isFresh(target) && runsPods(host.role)) record.workerSettings = workers.wanted;
  if (isController(host.role) && aspects.has('config')) record.firstWorkerSettings = workers.assumed;
  const newlyRecorded = isFresh(target) || !facts.record;
  if (isController(host.role) && newlyRecorded && generation > 0) record.generation = generation;
  return record;
}

/** Adds the files that the host does not have yet. */
export function withCreated(
  created: HostRecord['created'] = [],
  files: readonly WantedFile[],
  facts: HostFacts,
): string[] {
  const missing = files.map(({ destination }) => destination).filter((path) => !facts.files[path]);
  return [...new Set([...created, ...missing])];
}

/** One that we bring is ours, and so is that of an adopted host. One that a new host already had is not. */
function ownsBinary({ host, facts, binary, intent }: Described): boolean {
  if (host.binary.from === 'existing') return false;
  if (binary.sha256 !== facts.binary?.sha256) return true;
  return facts.record?.binary?.owned ?? intent !== 'install';
}

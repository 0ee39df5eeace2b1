import { isDeepStrictEqual } from 'node:util';
import { isController } from '@k0sway/config';
import { compare, type Moved, snapshot } from '@k0sway/drift';
import { configForm } from '../declare/applied.js';
import type { Target } from '../declare/declaration.js';
import { movedFixtures } from '../declare/fixtures.js';
import { readsDynamically, sansOf } from '../declare/k0s-config.js';
import { recordText } from '../observe/record.js';
import { currentVersion, installedRole } from '../observe/state.js';
import { compareCertificates } from './certificates.js';
import { type ClusterDifference, fileMoved, hostMoved, movedBy } from './difference.js';
import { compareDroppedFiles, compareFiles } from './files.js';
import { comparePreparation } from './node.js';
import { compareService } from './service.js';

/** How one host differs from what it should be, as far as the run's scope goes. */
export function compareHost(target: Target, now: Date): ClusterDifference[] {
  const { host, facts, intent, aspects, state } = target;
  const unfinished = facts.transaction ? [hostMoved(host.name, 'transaction', null, facts.transaction)] : [];
  if (intent === 'leave' && aspects.size === 0) return unfinished;
  if (intent === 'remove') {
    return state === 'bare' ? [] : [...unfinished, fileMoved(host.name, 'host', 'bare', state)];
  }
  if (intent === 'install' || state === 'resetting') {
    return [...unfinished, fileMoved(host.name, 'host', 'running', state), ...comparePreparation(target)];
  }
  if (intent === 'rebuild') return [...unfinished, ...compareRole(target), ...compareFixtures(target)];
  return [...unfinished, ...compareKept(target, now)];
}

function compareKept(target: Target, now: Date): ClusterDifference[] {
  const { host, aspects } = target;
  const differences = compareRole(target);
  if (aspects.has('binary')) differences.push(...compareBinary(target));
  if (aspects.has('service'))
    differences.push(...compareService(target), ...compareCertificates(target, now));
  differences.push(...comparePreparation(target));
  if (aspects.has('config') && isController(host.role))
    differences.push(...compareConfig(target), ...compareSans(target));
  differences.push(...compareFiles(target), ...compareDroppedFiles(target));
  return differences.length > 0 ? differences : compareRecord(target);
}

function compareFixtures(target: Target): ClusterDifference[] {
  return movedFixtures(target).map(({ what, stated, standing }) =>
    fileMoved(target.host.name, 'host', stated, standing, what),
  );
}

function compareRole({ host, facts }: Target): ClusterDifference[] {
  const live = facts.unit?.role ?? installedRole(facts) ?? host.role;
  return compare({
    host: host.name,
    subject: 'role',
    declared: host.role,
    live,
    recorded: facts.record && snapshot(facts.record.role),
  });
}

function compareBinary({ host, facts, binary }: Target): ClusterDifference[] {
  const recorded = facts.record?.binary;
  const running = facts.process ? (facts.process.version ?? 'unknown') : currentVersion(facts);
  return [
    ...compare({
      host: host.name,
      subject: 'version',
      declared: binary.version,
      live: running,
      recorded: recorded && snapshot(recorded.version),
    }),
    ...compare({
      host: host.name,
      subject: 'binary',
      declared: binary.sha256,
      live: facts.binary?.sha256,
      recorded: recorded && snapshot(recorded.sha256),
    }),
  ];
}

function compareConfig({ host, facts, config }: Target): ClusterDifference[] {
  const dynamic = readsDynamically(facts.unit?.flags);
  return compare({
    host: host.name,
    subject: 'config',
    declared: configForm(config, dynamic),
    live: configForm(facts.config, dynamic),
    recorded: facts.record?.config,
  });
}

/** The host's SANs need only cover ours. */
function compareSans({ host, facts, config }: Target): ClusterDifference[] {
  const wanted = sansOf(config);
  const covered = sansOf(facts.config);
  const uncovered = wanted.filter((name) => !covered.includes(name));
  if (uncovered.length === 0) return [];
  let moved: Moved = 'unknown';
  if (facts.record)
    moved = facts.record.derived.sans.some((name) => uncovered.includes(name)) ? 'host' : 'file';
  return [movedBy(moved)(host.name, 'config', wanted, covered, 'spec.api.sans')];
}

/** The host is as the file says, but our record of it is missing or behind. */
function compareRecord({ host, facts, record, aspects }: Target): ClusterDifference[] {
  if (aspects.size === 0) return [];
  if (!facts.record) return [movedBy('unknown')(host.name, 'record', 'written', null)];
  const current = isDeepStrictEqual(JSON.parse(recordText(record)), facts.record);
  return current ? [] : [hostMoved(host.name, 'record', 'current', 'out of date')];
}

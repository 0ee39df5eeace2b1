import { isDeepStrictEqual } from 'node:util';
import { isController, isFlagOn, parseDuration, type Value } from '@k0sway/config';
import { compare, fingerprint, snapshot } from '@k0sway/drift';
import { type MaybeSensitive, type Sensitive } from '@k0sway/secrets';
import type { WantedFile } from '../artifacts/resolve.js';
import { configForm, fileForm, flagsForm, modeText } from '../declare/applied.js';
import type { Target } from '../declare/declaration.js';
import { installedRole } from '../declare/intent.js';
import { sansOf, textAt } from '../declare/k0s-config.js';
import { sha256 } from '../digest.js';
import { tokenPlaceholder } from '../host/token-placeholder.js';
import { currentVersion } from '../observe/state.js';
import { about, type ClusterDifference, hostMoved } from './difference.js';

import { movedFixtures } from '../declare/fixtures.js';
import { comparePreparation } from './node.js';

const RENEW_WITHIN_MS = 30 * 86_400_000;

/** How one host differs from what it should be, as far as the run's scope goes. */
export function compareHost(target: Target, now: Date): ClusterDifference[] {
  const { host, facts, intent, aspects, state } = target;
  const unfinished = facts.transaction ? [hostMoved(host.name, 'transaction', null, facts.transaction)] : [];
  if (intent === 'leave' && aspects.size === 0) return unfinished;
  if (intent === 'remove') {
    return state === 'bare'
      ? []
      : [...unfinished, { host: host.name, subject: 'host', expected: 'bare', actual: state, moved: 'file' }];
  }
  if (intent === 'install' || state === 'resetting') {
    return [
      ...unfinished,
      { host: host.name, subject: 'host', expected: 'running', actual: state, moved: 'file' },
      ...comparePreparation(target),
    ];
  }
  const role = compareRole(target);
  if (intent === 'rebuild') {
    const fixtures = movedFixtures(target).map(({ what, stated, standing }) => ({
      ...hostMoved(host.name, 'host', stated, standing, what),
      moved: 'file' as const,
    }));
    return [...unfinished, ...role, ...fixtures];
  }
  const differences = [
    ...role,
    ...(aspects.has('binary') ? compareBinary(target) : []),
    ...(aspects.has('service') ? [...compareService(target), ...compareCertificates(target, now)] : []),
    ...comparePreparation(target),
    ...(aspects.has('config') && isController(host.role) ? compareConfig(target) : []),
    ...target.files.flatMap((file) => compareFile(target, file)),
  ];
  return [...unfinished, ...differences, ...(differences.length === 0 ? compareRecord(target) : [])];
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

function compareService(target: Target): ClusterDifference[] {
  const { host, facts, install } = target;
  const { unit, process, record } = facts;
  if (!unit) return [hostMoved(host.name, 'unit', install.service, null)];
  const check = (
    subject: ClusterDifference['subject'],
    declared: unknown,
    live: unknown,
    recorded = snapshot(declared),
  ): ClusterDifference[] =>
    compare({ host: host.name, subject, declared, live, recorded: record && recorded });

  const flags = check('flags', flagsForm(install.flags), flagsForm(unit.flags), record?.flags);
  const environment = check(
    'environment',
    install.environment,
    shownLike(install.environment, unit.environment),
    record?.environment,
  );
  const inProcess = Object.fromEntries(
    Object.keys(install.environment).map((name) => [name, process?.environment[name]]),
  );
  return [
    ...flags,
    ...environment,
    ...(flags.length === 0 && process
      ? check('running-flags', flagsForm(install.flags), flagsForm(process.flags))
      : []),
    ...(environment.length === 0 && process
      ? check('running-environment', install.environment, inProcess)
      : []),
    ...(flags.some(({ moved }) => moved !== 'file')
      ? []
      : check('unit', unit.recordedSha256 ?? unit.sha256, unit.sha256)),
    ...(unit.enabled ? [] : [hostMoved(host.name, 'enabled', true, false)]),
    ...compareRunning(target),
    ...(holdsToken(target) ? [hostMoved(host.name, 'token', 'scrubbed', 'on disk', facts.paths.token)] : []),
  ];
}

/** k0s renews its certificates when it starts, and its CAs never. */
function compareCertificates({ host, facts }: Target, now: Date): ClusterDifference[] {
  // Where they are made to last only weeks, a fresh one must not count as due.
  const lifetimes = [['api'], ['storage', 'etcd']].map((path) =>
    parseDuration(textAt(facts.config, 'spec', ...path, 'ca', 'certificatesExpireAfter') ?? ''),
  );
  const margin = Math.min(RENEW_WITHIN_MS, ...lifetimes.map((lifetime) => (lifetime || Infinity) / 3));
  return facts.certificates
    .filter(({ expiresAt }) => isController(host.role) && Date.parse(expiresAt) - now.getTime() < margin)
    .map(({ name, ca, expiresAt }) => ({
      ...hostMoved(host.name, 'certificate', 'not about to expire', `expires ${expiresAt}`, name),
      ...(ca && { unrepairable: 'k0s does not renew a CA. Replace it by hand, as its manual describes.' }),
    }));
}

function compareRunning({ host, facts }: Target): ClusterDifference[] {
  if (!facts.process) return [hostMoved(host.name, 'service', 'running', 'stopped')];
  return isController(host.role) && !facts.apiReady
    ? [hostMoved(host.name, 'service', 'running', 'API not ready')]
    : [];
}

function holdsToken({ facts, binary }: Target): boolean {
  const { record, tokenSha256 } = facts;
  return (
    record !== undefined &&
    tokenSha256 !== undefined &&
    tokenSha256 !== sha256(tokenPlaceholder(binary.version))
  );
}

/** A host's variable is shown only where the file has it in the clear, and it holds no login. */
function shownLike(
  declared: Readonly<Record<string, MaybeSensitive>>,
  live: Readonly<Record<string, Sensitive>>,
): Record<string, MaybeSensitive> {
  const shown = (name: string, value: Sensitive): MaybeSensitive =>
    typeof declared[name] === 'string' && !value.reveal().includes('@') ? value.reveal() : value;
  return Object.fromEntries(Object.entries(live).map(([name, value]) => [name, shown(name, value)]));
}

function compareConfig({ host, facts, config }: Target): ClusterDifference[] {
  const dynamic = isFlagOn(facts.unit?.flags ?? {}, 'enable-dynamic-config');
  const recorded = facts.record?.config;
  const covered = sansOf(facts.config);
  const uncovered = sansOf(config).filter((name) => !covered.includes(name));
  const moved = !facts.record
    ? 'unknown'
    : uncovered.some((name) => facts.record?.derived.sans.includes(name))
      ? 'host'
      : 'file';
  return [
    ...compare({
      host: host.name,
      subject: 'config',
      declared: configForm(config, dynamic),
      live: configForm(facts.config, dynamic),
      recorded,
    }),
    ...(uncovered.length > 0
      ? [{ ...hostMoved(host.name, 'config', sansOf(config), covered, 'spec.api.sans'), moved } as const]
      : []),
  ];
}

export function compareFile({ host, facts }: Target, file: WantedFile): ClusterDifference[] {
  const { destination } = file;
  const found = facts.files[destination];
  const recorded = facts.record?.files?.[destination];
  if (!found) {
    return about(destination, [
      { ...hostMoved(host.name, 'file', 'present', null, destination), moved: recorded ? 'host' : 'file' },
    ]);
  }
  const declared = fileForm(file);
  const owner = (stated: string | undefined, names: readonly string[]): Value | undefined =>
    stated && (names.includes(stated) ? stated : names[0]);
  const sameSource = !recorded || recorded.source === fingerprint(declared.source);
  const live = {
    sha256: declared.sha256 && found.sha256,
    source: declared.source && (sameSource ? declared.source : 'another URL'),
    mode: modeText(found.mode),
    user: owner(file.user, found.user),
    group: owner(file.group, found.group),
  };
  return about(
    destination,
    compare({ host: host.name, subject: 'file', key: destination, declared, live, recorded }),
  );
}

/** The host is as the file says, but our record of it is missing or behind. */
function compareRecord({ host, facts, record, aspects }: Target): ClusterDifference[] {
  if (aspects.size === 0) return [];
  if (!facts.record) return [{ ...hostMoved(host.name, 'record', 'written', null), moved: 'unknown' }];
  const current = isDeepStrictEqual(JSON.parse(JSON.stringify(record)), facts.record);
  return current ? [] : [hostMoved(host.name, 'record', 'current', 'out of date')];
}

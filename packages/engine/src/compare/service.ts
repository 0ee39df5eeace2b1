import { isController } from '@k0sway/config';
import { compare, snapshot } from '@k0sway/drift';
import { isSensitive, type MaybeSensitive, type Sensitive } from '@k0sway/secrets';
import { flagsForm } from '../declare/applied.js';
import type { Target } from '../declare/declaration.js';
import { sha256 } from '../digest.js';
import { tokenPlaceholder } from '../host/token-placeholder.js';
import { type ClusterDifference, fileMoved, hostMoved, type Subject } from './difference.js';

/** k0s's unit, and the process that runs from it. */
export function compareService(target: Target): ClusterDifference[] {
  const { host, facts, install } = target;
  const { unit, process, record } = facts;
  if (!unit) return [hostMoved(host.name, 'unit', install.service, null)];
  // Where nothing is recorded of a subject, only the host can have moved.
  const check = (
    subject: Subject,
    declared: unknown,
    live: unknown,
    recorded = snapshot(declared),
  ): ClusterDifference[] =>
    compare({ host: host.name, subject, declared, live, recorded: record && recorded });

  const wantedFlags = flagsForm(install.flags, host.secretFlags);
  const flags = check('flags', wantedFlags, flagsForm(unit.flags), record?.flags);
  const inUnit = shownLike(install.environment, unit.environment);
  const environment = check('environment', install.environment, inUnit, record?.environment);
  const differences = [
    ...flags,
    ...environment,
    ...(environment.length === 0 ? compareExposure(target) : []),
  ];

  // The process is looked at only where the unit is right, so that nothing is reported twice.
  if (process && flags.length === 0) {
    differences.push(...check('running-flags', wantedFlags, flagsForm(process.flags)));
  }
  if (process && environment.length === 0) {
    const names = Object.keys(install.environment);
    const inProcess = Object.fromEntries(names.map((name) => [name, process.environment[name]]));
    differences.push(...check('running-environment', install.environment, inProcess));
  }
  // Flags that were edited on the host already account for an edited unit.
  if (flags.every(({ moved }) => moved === 'file')) {
    differences.push(...check('unit', unit.recordedSha256 ?? unit.sha256, unit.sha256));
  }
  if (!unit.enabled) differences.push(hostMoved(host.name, 'enabled', true, false));
  return [...differences, ...compareRunning(target), ...compareToken(target)];
}

/** Any user reads these with `systemctl show`. Only a new unit, and so a restart, takes one out of the unit itself. */
function compareExposure({ host, facts, install }: Target): ClusterDifference[] {
  return Object.entries(facts.unit?.exposed ?? {})
    .filter(([name]) => isSensitive(install.environment[name]))
    .map(([name, place]) =>
      fileMoved(
        host.name,
        place === 'unit' ? 'environment' : 'exposed-secret',
        'private',
        'open to every user',
        name,
      ),
    );
}

function compareRunning({ host, facts }: Target): ClusterDifference[] {
  if (!facts.process) return [hostMoved(host.name, 'service', 'running', 'stopped')];
  return isController(host.role) && !facts.apiReady
    ? [hostMoved(host.name, 'service', 'running', 'API not ready')]
    : [];
}

function compareToken({ host, facts, binary }: Target): ClusterDifference[] {
  const { record, tokenSha256, paths } = facts;
  if (!record || tokenSha256 === undefined) return [];
  const scrubbed = tokenSha256 === sha256(tokenPlaceholder(binary.version));
  return scrubbed ? [] : [hostMoved(host.name, 'token', 'scrubbed', 'on disk', paths.token)];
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

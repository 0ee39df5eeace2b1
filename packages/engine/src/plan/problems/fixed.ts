import { valueAt, type ValueMap } from '@k0sway/config';
import { compare } from '@k0sway/drift';
import type { ClusterDifference } from '../../compare/difference.js';
import type { Declaration, Target } from '../../declare/declaration.js';
import { peerAddress } from '../../declare/endpoints.js';
import { type MovedFixture, movedFixtures } from '../../declare/fixtures.js';
import { nodeLocalPart } from '../../declare/k0s-config.js';
import type { Problem } from '../../errors.js';
import type { Draft } from '../draft.js';
import { type HostProblems, onHost } from './on-host.js';

/** k0s's defaults for what cannot change once a cluster exists. */
const FIXED_FIELDS: Readonly<Record<string, readonly (string | null)[]>> = {
  'spec.network.podCIDR': [null, '10.244.0.0/16'],
  'spec.network.serviceCIDR': [null, '10.96.0.0/12'],
  'spec.network.provider': [null, 'kuberouter'],
  'spec.network.primaryAddressFamily': [null, 'IPv4'],
};

/** What the file changes, though it was settled when the cluster was created or the host installed. */
export function fixedFieldProblems({ declaration, differences, options }: Draft): Problem[] {
  const kept = declaration.targets.filter(
    ({ intent, aspects }) => intent === 'keep' && aspects.has('service'),
  );
  const inConfig = [...differences, ...differencesFromBackup(declaration, options.restoring?.config)]
    .filter(changesFixedField)
    .map(({ host, key, expected, actual }) => ({
      code: 'fixed-field',
      host,
      message: `${key} cannot go from ${JSON.stringify(actual)} to ${JSON.stringify(expected)}.`,
      cure: 'It is fixed when the cluster is created. Put the file back.',
    }));
  return [...inConfig, ...kept.flatMap((target) => onHost(target, fixtureProblems(target)))];
}

/** Under dynamic configuration, the rest is compared with the live object once the backup runs. */
function differencesFromBackup({ config, dynamic }: Declaration, backedUp?: ValueMap): ClusterDifference[] {
  if (!backedUp) return [];
  const [declared, live] = [config, backedUp].map((whole) => ({
    spec: { network: valueAt(dynamic ? nodeLocalPart(whole) : whole, 'spec', 'network') },
  }));
  return compare({ subject: 'config', declared, live });
}

/** To state a default, or to stop stating it, changes nothing. */
function changesFixedField(difference: ClusterDifference): boolean {
  const { subject, key = '', expected, actual, moved } = difference;
  if ((subject !== 'config' && subject !== 'dynamic-config') || moved === 'host') return false;
  const defaults: readonly unknown[] | undefined = FIXED_FIELDS[key];
  return defaults !== undefined && !(defaults.includes(expected) && defaults.includes(actual));
}

function* fixtureProblems(target: Target): HostProblems {
  const worker = target.host.role === 'worker';
  for (const { what, stated, standing } of [...movedFixtures(target), ...movedPeerAddress(target)]) {
    yield {
      code: worker ? 'needs-replace' : 'fixed-field',
      message: `its ${what} cannot go from ${standing} to ${stated} unless it is rebuilt.`,
      cure: worker
        ? 'Put the file back, or set allowReplace on its pool.'
        : 'Put the file back, or remove the host and add it again.',
    };
  }
}

function movedPeerAddress(target: Target): MovedFixture[] {
  const { host, facts, derived } = target;
  const [stated] = host.privateAddresses;
  if (facts.datastore !== 'etcd' || !derived.peerAddress || !stated) return [];
  const standing = peerAddress(target);
  return host.privateAddresses.includes(standing) ? [] : [{ what: 'etcd address', stated, standing }];
}

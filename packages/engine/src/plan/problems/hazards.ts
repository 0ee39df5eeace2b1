import { isController } from '@k0sway/config';
import type { Declaration, Target } from '../../declare/declaration.js';
import { changesVersion, isFresh, servingControllers } from '../../declare/roster.js';
import type { Problem } from '../../errors.js';
import type { Draft } from '../draft.js';
import { ETCD_STEPS, etcdMinorOf } from '../etcd-versions.js';
import { cgroupV1Problems } from './cgroups.js';
import { dropInProblems } from './drop-ins.js';
import { type HostProblems, onHost } from './on-host.js';
import { podRangeProblems } from './pod-range.js';

/** What the k0s that a host is to run refuses to start with, or would misread. */
export function hazardProblems(draft: Draft): Problem[] {
  const staying = draft.declaration.targets.filter((target) => isFresh(target) || target.intent === 'keep');
  return [
    ...staying.flatMap((target) =>
      onHost(
        target,
        cgroupV1Problems(draft, target),
        dropInProblems(target),
        podRangeProblems(draft, target),
      ),
    ),
    ...etcdProblems(draft.declaration, staying),
  ];
}

function etcdProblems(declaration: Declaration, staying: readonly Target[]): Problem[] {
  const coming = staying
    .filter((target) => isController(target.host.role) && (isFresh(target) || changesVersion(target)))
    .map(({ binary }) => etcdMinorOf(binary.version));
  return servingControllers(declaration).flatMap((target) => onHost(target, tooOldFor(coming, target)));
}

/** Of a member that etcd of those minors is to join or replace. */
function* tooOldFor(
  coming: readonly number[],
  { facts: { datastore, etcdVersion = '' } }: Target,
): HostProblems {
  const [, minor = NaN, patch = NaN] = etcdVersion.split('.').map((part) => parseInt(part));
  const step = ETCD_STEPS.find(({ etcd }) => etcd === minor + 1 && coming.includes(etcd));
  if (datastore !== 'etcd' || !step || !(patch < step.fromPatch)) return;
  yield {
    code: 'etcd-too-old',
    message: `has etcd ${etcdVersion}, and etcd 3.${step.etcd} needs 3.${minor}.${step.fromPatch} first.`,
    cure: `Upgrade to ${step.through} first.`,
  };
}

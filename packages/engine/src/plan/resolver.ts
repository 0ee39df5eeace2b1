import { isFlagOn, runsPods } from '@k0sway/config';
import type { Declaration, Target } from '../declare/declaration.js';
import { changesVersion, isFresh } from '../declare/roster.js';
import { minorOf } from './versions.js';

const FIRST_TO_NEED_RESOLVER = 37;

function mayBeRejected(target: Target): boolean {
  const { host, facts, binary, install, intent } = target;
  const moves = isFresh(target) || (intent === 'keep' && changesVersion(target));
  const isChecked =
    (minorOf(binary.version) ?? 0) >= FIRST_TO_NEED_RESOLVER &&
    !isFlagOn(install.flags, 'ignore-pre-flight-checks');
  return moves && isChecked && runsPods(host.role) && facts.machine.lacksNameserver === true;
}

/** Not a refusal: k0s is content with a resolver on the host itself, which we do not ask. */
export function resolverNotices({ targets }: Declaration): string[] {
  const names = targets.filter(mayBeRejected).map(({ host }) => host.name);
  if (names.length === 0) return [];
  return [
    `/etc/resolv.conf lists no nameserver on ${names.join(', ')}. From 1.37, k0s does not start there unless a resolver answers on localhost. List one.`,
  ];
}

import type { Target } from '../../declare/declaration.js';
import type { Problem } from '../../errors.js';

/** What a check finds wrong with one host. Each message reads on from the host's name. */
export type HostProblems = Iterable<Omit<Problem, 'host'>>;

export function onHost({ host }: Pick<Target, 'host'>, ...found: readonly HostProblems[]): Problem[] {
  return found
    .flatMap((problems) => [...problems])
    .map(({ code, message, cure }) => ({ code, host: host.name, message, cure }));
}

import { plain } from '@k0sway/drift';
import type { Declaration } from '../../declare/declaration.js';
import type { Problem } from '../../errors.js';

export const READ_BY_OTHERS = 0o004;

/** A file that turns private is lost to the API server, which is not root, and only its next start would show it. */
export function fileProblems({ targets }: Declaration): Problem[] {
  return targets
    .filter(({ intent }) => intent === 'keep')
    .flatMap(({ host, facts, files, config }) =>
      files
        .filter(({ destination, mode, user, group }) => {
          const wasOpen = (facts.files[destination]?.mode ?? 0) & READ_BY_OTHERS;
          const turnsPrivate = wasOpen && !(mode & READ_BY_OTHERS) && !user && !group;
          return turnsPrivate && JSON.stringify(plain(config) ?? '').includes(destination);
        })
        .map(({ destination }) => ({
          code: 'private-file',
          host: host.name,
          message: `${destination} would be root’s alone, but k0s’s configuration gives it to a component that may not be root.`,
          cure: 'Give the file a `user`, such as kube-apiserver.',
        })),
    );
}

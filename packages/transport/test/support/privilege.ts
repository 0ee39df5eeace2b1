import { join } from 'node:path';
import { quote } from 'shlex';
import type { createLab } from './lab.js';

interface Policy {
  allowed?: boolean;
  password?: string;
  requireTty?: boolean;
}

/** A PATH on which the user is not root, and sudo and doas follow a policy without changing the user. */
export function fakePrograms(
  lab: ReturnType<typeof createLab>,
  programs: { sudo?: Policy; doas?: Policy; uid?: number },
) {
  const folder = lab.path('bin');
  const { uid = 1000, ...policies } = programs;
  lab.write(join(folder, 'id'), `#!/bin/sh\necho ${uid}\n`, 0o755);
  for (const [name, { allowed = true, password, requireTty }] of Object.entries(policies)) {
    const refuse = (text: string) => `{ echo "${name}: ${text}" >&2; exit 1; }`;
    const lines = [
      '#!/bin/sh',
      `echo "$1" >> ${folder}/${name}.log`,
      requireTty && `(: </dev/tty) 2>/dev/null || ${refuse('sorry, you must have a tty to run sudo')}`,
      !allowed && refuse('not allowed'),
      password && `[ "$1" = -S ] || ${refuse('a password is required')}`,
      password &&
        `IFS= read -r given; [ "$given" = ${quote(password)} ] || ${refuse('1 incorrect password attempt')}`,
      'if [ "$1" = -S ]; then shift 3; else shift; fi',
      `BY=${name} exec "$@"`,
    ];
    lab.write(join(folder, name), lines.filter(Boolean).join('\n'), 0o755);
  }
  return folder;
}

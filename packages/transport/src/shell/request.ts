import { randomBytes } from 'node:crypto';
import { reveal, type Sensitive } from '@k0sway/secrets';
import { quote } from 'shlex';
import { transportError } from '../errors.js';
import type { Command } from '../transport.js';

const MAX_SCRIPT_BYTES = 16 * 2 ** 20;

/** Starts each line that the loader runs, and so everything that we send. */
export const TAG = 'k0sway-run';

/**
 * Runs the first tagged line of standard input. It skips a password that sudo did not ask for.
 * It holds no single quote, backslash, `!` or line break, so all login shells read it alike.
 */
export const LOADER = `while read -r k0sway_tag k0sway_line; do case $k0sway_tag in ${TAG}) eval "$k0sway_line"; exit;; esac; done`;
export const SHELL = `/bin/sh -c '${LOADER}'`;
export const SET_ENVIRONMENT =
  'export LC_ALL=C PATH="${PATH:+$PATH:}/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"';

/** On stderr: the noise of ssh and the login shell is over. */
export const LOGGED_IN = 'k0sway-logged-in';

export interface Request {
  text: string;
  /** On stdout and stderr: what follows is the script's. */
  started: string;
  /** On stderr, before the exit code. ssh's own code cannot tell 255 from a lost connection. */
  exited: string;
}

export function newMarker(): string {
  return randomBytes(12).toString('hex');
}

/** Unlike `head -c` in busybox, this never reads ahead. */
export function readExactly(bytes: number | string): string {
  return `dd bs=${bytes} count=1 iflag=fullblock 2>/dev/null`;
}

/** What the loader is sent: a line that escalates, a line that reads the script, and the script. */
export function buildRequest(command: Command, sudoPassword?: Sensitive): Request {
  const id = newMarker();
  // Printed in two parts, so that an echo of the request holds no marker.
  const mark = (name: string): string => `printf %s:${name} ${id}`;
  const privileged = command.privileged ?? true;
  const password = privileged ? sudoPassword?.reveal() : undefined;
  const script = `${assignments(command)}${command.script}\n#${id}`;
  checkLimits(script, password);

  const launch = privileged ? `${escalation(password)} && "$@" ${SHELL}` : SHELL;
  const text = [
    `${TAG} ${SET_ENVIRONMENT}; printf %s-in k0sway-logged >&2; ${launch}; k0sway_code=$?; ${mark('exit')} >&2; echo "$k0sway_code" >&2`,
    ...(password === undefined ? [] : [password]),
    // A script that a drop cut short lacks its last line, and never runs.
    `${TAG} ${SET_ENVIRONMENT}; k0sway_script=$(${readExactly(Buffer.byteLength(script))}); ` +
      `case $k0sway_script in *${id}) ${mark('start')}; ${mark('start')} >&2; eval "$k0sway_script";; ` +
      `*) echo "dd could not read the script" >&2;; esac`,
    script,
  ].join('\n');
  return { text, started: `${id}:start`, exited: `${id}:exit` };
}

/** Leaves the words that make a command run as root in "$@". */
function escalation(password: string | undefined): string {
  const has = (program: string): string => `command -v ${program} >/dev/null`;
  // The password is tried alone first. After a wrong one, sudo would take the next lines as further tries.
  const sudo =
    password === undefined
      ? `{ ! ${has('doas')} || sudo -n /bin/sh -c : </dev/null; }; then set -- sudo -n`
      : `:; then printf '%s\\n' ${quote(password)} | sudo -S -p '' /bin/sh -c : && set -- sudo -S -p ''`;
  return (
    `if [ "$(id -u)" = 0 ]; then set --; elif ${has('sudo')} && ${sudo}; elif ${has('doas')}; then set -- doas -n; ` +
    `else echo "neither sudo nor doas is installed" >&2; false; fi`
  );
}

function assignments({ variables = {} }: Command): string {
  return Object.entries(variables)
    .map(([name, value]) => {
      if (!/^[A-Za-z_]\w*$/.test(name)) {
        throw transportError('invalid-command', `${JSON.stringify(name)} is not a shell variable name`);
      }
      // Without `unset`, a name that the environment already has would stay exported.
      return `unset ${name}; ${name}=${quote(reveal(value))}\n`;
    })
    .join('');
}

function checkLimits(script: string, password: string | undefined): void {
  if (script.includes('\0')) {
    throw transportError('invalid-command', 'A script or variable holds a NUL character');
  }
  if (Buffer.byteLength(script) > MAX_SCRIPT_BYTES) {
    throw transportError('invalid-command', 'A script and its variables exceed 16 MB');
  }
  if (password !== undefined && /[\0\r\n]/.test(password)) {
    throw transportError('invalid-connection', 'sudoPassword must be a single line');
  }
}

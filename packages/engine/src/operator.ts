import { hostname, userInfo } from 'node:os';

/** `user@machine`, for the lock and the history. */
export function operatorName(): string {
  try {
    return `${userInfo().username}@${hostname()}`;
  } catch {
    // A container often runs as a user that its /etc/passwd lacks.
    return `${process.getuid?.()}@${hostname()}`;
  }
}

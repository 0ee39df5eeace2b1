import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { K0swayError } from '@k0sway/secrets';

/** The absolute path for an archive, which must not take the place of another. */
export function newFilePath(name: string): string {
  const path = resolve(name);
  if (!existsSync(path)) return path;
  throw new K0swayError('file-exists', `${path} exists already.`, {
    kind: 'usage',
    hint: 'Choose another name.',
  });
}

import { fileURLToPath } from 'node:url';

/** The path of a file that ships beside the package's code. */
export function assetPath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A folder that only this user can enter, made on first use. */
export class Scratch {
  #path: string | undefined;
  #count = 0;

  get path(): string {
    return (this.#path ??= mkdtempSync(join(tmpdir(), 'k0sway-')));
  }

  /** Short, since the path of a socket is limited to about 100 bytes. */
  newPath(): string {
    return join(this.path, String(this.#count++));
  }

  write(text: string, mode = 0o600): string {
    const path = this.newPath();
    writeFileSync(path, text, { mode });
    return path;
  }

  remove(): void {
    if (this.#path) rmSync(this.#path, { recursive: true, force: true });
    this.#path = undefined;
  }
}

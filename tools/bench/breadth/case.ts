import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

export interface Case {
  work: string;
  /** The small input, as in `[100, 'hosts']`. Absent for work that takes none. */
  input?: [size: number, unit: string];
  /** Makes the input, and returns the work to time. That throws if its result is wrong. */
  prepare(size: number, scratch: Scratch): Promise<() => unknown>;
}

/** A folder that is also the home, and what has to be closed with it. */
export class Scratch {
  readonly servers: { close(): unknown }[] = [];
  readonly env: NodeJS.ProcessEnv;

  constructor(readonly dir: string) {
    this.env = { PATH: process.env['PATH'], HOME: dir };
  }

  async write(name: string, content: string | Buffer): Promise<string> {
    const path = join(this.dir, name);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
    return path;
  }
}

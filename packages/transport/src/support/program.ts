import type { Readable, Writable } from 'node:stream';

export interface Program {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** The exit code: null after a signal, undefined when the program could not be started. */
  exited: Promise<number | null | undefined>;
  stop(): void;
}

/**
 * A terminal sends its hang-up and its Ctrl-C to our children too, and they must last until the run is at a safe point.
 * This one keeps the terminal, at which sudo or a proxy may ask for something.
 */
export function startShell(commandLine: string, env: NodeJS.ProcessEnv): Promise<Program> {
  return startProgram('/bin/sh', ['-c', `trap '' HUP INT; ${commandLine}`], env);
}

/** A `detached` program has no terminal, and so gets none of its signals. */
export async function startProgram(
  file: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  detached = false,
): Promise<Program> {
  const { execa } = await import('execa');
  const child = execa(file, args, {
    env,
    detached,
    extendEnv: false,
    buffer: false,
    reject: false,
    cleanup: false,
  });
  const { stdin, stdout, stderr } = child;
  return {
    stdin,
    stdout,
    stderr,
    // execa's own promise also waits for the pipes, which a background process can keep open.
    exited: new Promise((resolve) => {
      if (child.pid === undefined) resolve(undefined);
      else child.nodeChildProcess.once('exit', resolve);
    }),
    stop() {
      for (const stream of [stdin, stdout, stderr]) stream.destroy();
      if (child.pid !== undefined) child.kill();
    },
  };
}

/** Follows a stream, and returns a function that gives the first 16 KB of its text so far. */
export function overhear(stream: Readable): () => string {
  let text = '';
  stream.on('data', (chunk: Buffer) => {
    if (text.length < 16_384) text += chunk.toString('utf8', 0, 16_384);
  });
  return () => text;
}

import { createReadStream, statSync } from 'node:fs';
import { Readable } from 'node:stream';
import { isK0swayError, K0swayError, type MaybeSensitive, reveal, Sensitive } from '@k0sway/secrets';
import pRetry from 'p-retry';
import { type Artifact, digestMismatch, type Origin, type WantedFile } from '../artifacts/artifact.js';
import { stagedPath } from '../artifacts/destinations.js';
import { transferReporter } from '../artifacts/progress.js';
import { modeText } from '../declare/applied.js';
import type { Target } from '../declare/declaration.js';
import { DAY_MS, type Output, type RunOptions } from '../host/shell.js';
import type { Variables } from '../host/variables.js';
import type { Run } from './context.js';
import type { Send } from './upload.js';

const PARTLY_THERE = 3;
const WRONG_DIGEST = 4;
/** Smaller files are sent sooner than a peer could be set up. */
const WORTH_SHARING_BYTES = 16 << 20;
const STALL_MINUTES = 10;
/** The host's own limit on a transfer from a peer, and time for the digest. */
const PEER_PATIENCE_MS = 20 * 60_000;

export function stagedPathOf({ install }: Target, { destination, artifact }: WantedFile): string {
  return stagedPath(destination, artifact.sha256, install.paths.dataDir);
}

export function exportsOf({ host }: Pick<Target, 'host'>): MaybeSensitive[] {
  return Object.entries(host.environment).map(([name, value]) => new Sensitive(`${name}=${reveal(value)}`));
}

/** Brings a file to the host and verifies it there. With `place` it takes its place; otherwise it waits beside it. */
export async function deliver(run: Run, target: Target, file: WantedFile, place: boolean): Promise<void> {
  const { artifact, user, group } = file;
  const { origin } = artifact;
  const staged = stagedPathOf(target, file);
  const shell = run.shell(target);
  const receive = (source: Variables, options?: RunOptions): Promise<Output> =>
    shell.attempt(
      'receive',
      {
        STAGED: staged,
        DESTINATION: place && file.destination,
        SHA256: artifact.sha256,
        MODE: modeText(file.mode),
        DIRECTORY_UMASK: modeText(~file.directoryMode & 0o777),
        OWNER: (user ?? group) && `${user ?? ''}${group ? `:${group}` : ''}`,
        ...source,
      },
      { signal: run.signal, timeoutMs: DAY_MS, ...options },
    );
  const settle = (output: Output): void => {
    if (output.exitCode === WRONG_DIGEST)
      throw digestMismatch(artifact.name, artifact.sha256 ?? '', output.stdout, target.host.name);
    if (output.exitCode !== 0) throw shell.failure(output);
  };
  if (origin.from === 'host') {
    const source = { SOURCE: 'url', EXPORTS: exportsOf(target), ...urlVariables(origin) };
    return settle(await resuming(() => receive(source)));
  }

  const { size, open } = await readerOf(run, artifact);
  const report = transferReporter(run.session.emit, { host: target.host.name, name: artifact.name });
  const upload = async (signal: AbortSignal, onSent?: Parameters<Send>[1]): Promise<void> => {
    const sendFrom = (offset: number): Promise<Output> => {
      const stalled = new AbortController();
      const silence = setTimeout(() => stalled.abort(stall(target, artifact)), STALL_MINUTES * 60_000);
      const stdin = counted(
        () => open(offset),
        (part, all) => {
          silence.refresh();
          onSent?.(part, size - offset - all);
          report(offset + all, size);
        },
      );
      return receive(
        { SOURCE: 'operator', SIZE: size, OFFSET: offset },
        { stdin, signal: AbortSignal.any([signal, stalled.signal]) },
      ).finally(() => clearTimeout(silence));
    };
    const first = await sendFrom(0);
    const resumed = first.exitCode === PARTLY_THERE ? await sendFrom(Number(first.stdout)) : undefined;
    // What was there may have been the damaged part.
    settle(resumed?.exitCode === WRONG_DIGEST ? await sendFrom(0) : (resumed ?? first));
  };
  if (size < WORTH_SHARING_BYTES) return resuming(() => upload(run.signal));
  if (!artifact.public || !artifact.sha256) return run.uploads(resuming, () => upload(run.signal));
  await run.swarms.for(artifact.sha256).deliver(target, place ? file.destination : staged, {
    direct: (signal, onSent) =>
      run.uploads(resuming, () => upload(AbortSignal.any([run.signal, signal]), onSent)),
    fromPeer: async ({ address, port }) => {
      const { exitCode } = await resuming(() =>
        receive({ SOURCE: 'peer', PEER: address, PEER_PORT: port }, { timeoutMs: PEER_PATIENCE_MS }),
      );
      const passed = exitCode === 0;
      if (passed) report(size, size);
      return passed;
    },
  });
}

function stall({ host }: Target, { name }: Artifact): K0swayError {
  const message = `${host.name}: the upload of ${name} has stood still for ${STALL_MINUTES} minutes.`;
  return new K0swayError('command-timeout', message, {
    host: host.name,
    hint: 'Check the host’s disk, and run the command again: the upload resumes.',
  });
}

function resuming<T>(transfer: () => Promise<T>): Promise<T> {
  return pRetry(transfer, {
    retries: 3,
    minTimeout: 200,
    shouldRetry: ({ error }) => isK0swayError(error) && error.code === 'connection-lost',
  });
}

async function readerOf(
  run: Run,
  { origin, name, sha256 = '' }: Artifact,
): Promise<{ size: number; open: (start: number) => Readable }> {
  if (origin.from === 'data') {
    const bytes = Buffer.from(reveal(origin.data));
    return { size: bytes.length, open: (start) => Readable.from([bytes.subarray(start)]) };
  }
  const path =
    origin.from === 'path'
      ? origin.path
      : await run.session.cache.fetch(name, origin.url, sha256, origin.token);
  // Without a wait here, hosts take their turns in the plan's order, and the founder is served first.
  return {
    size: statSync(path).size,
    open: (start) => createReadStream(path, { start, highWaterMark: 1 << 20 }),
  };
}

function counted(open: () => Readable, onBytes: (part: number, all: number) => void): Readable {
  async function* count(): AsyncGenerator<Buffer> {
    let bytes = 0;
    for await (const chunk of open() as AsyncIterable<Buffer>) {
      yield chunk;
      onBytes(chunk.length, (bytes += chunk.length));
    }
  }
  return Readable.from(count(), { objectMode: false });
}

function urlVariables({ url, token }: Extract<Origin, { url: string }>): Variables {
  const settings = [`url = ${JSON.stringify(url)}`, 'globoff'];
  if (token) settings.push(`header = ${JSON.stringify(`Authorization: Bearer ${token.reveal()}`)}`);
  const { username, search } = new URL(url);
  return {
    CURL_CONFIG: new Sensitive(settings.join('\n')),
    PLAIN_URL: !token && !username && !search && url,
  };
}

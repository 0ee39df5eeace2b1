import { createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { K0swayError, messageOf, type Sensitive } from '@k0sway/secrets';
import pRetry from 'p-retry';
import { EnvHttpProxyAgent, fetch } from 'undici';

export interface Download {
  url: string;
  token?: Sensitive;
  /** Appended to where it holds the start of the same bytes. */
  path: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  onProgress?: (bytes: number, totalBytes: number | undefined) => void;
}

/** An answer that another try would not change. */
class Refused extends Error {}

/** Retries and resumes, by way of any proxy that the environment names. */
export async function download({ url, token, path, env, signal, onProgress }: Download): Promise<void> {
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
    proxyTunnel: false,
    headersTimeout: 30_000,
    bodyTimeout: 60_000,
  });
  const { bare, authorization } = splitCredentials(url, token);

  const attempt = async (): Promise<void> => {
    const have = (await stat(path).catch(() => undefined))?.size ?? 0;
    const headers = {
      'accept-encoding': 'identity',
      ...(authorization && { authorization }),
      ...(have > 0 && { range: `bytes=${have}-` }),
    };
    const response = await fetch(bare, { dispatcher, headers, signal });
    // There is nothing past what we have.
    if (response.status === 416) return;
    if (!response.ok || !response.body) {
      const message = `the server answered ${response.status}`;
      const passing = response.status >= 500 || response.status === 429;
      throw passing ? new Error(message) : new Refused(message);
    }
    let bytes = response.status === 206 ? have : 0;
    const totalBytes = bytes + Number(response.headers.get('content-length')) || undefined;
    const file = createWriteStream(path, { flags: bytes > 0 ? 'a' : 'w', mode: 0o600 });
    await pipeline(
      response.body as AsyncIterable<Uint8Array>,
      async function* (chunks) {
        for await (const chunk of chunks) {
          bytes += chunk.length;
          onProgress?.(bytes, totalBytes);
          yield chunk;
        }
      },
      file,
    );
  };

  try {
    await pRetry(attempt, {
      retries: 3,
      minTimeout: 300,
      signal,
      shouldRetry: ({ error }) => !(error instanceof Refused),
    });
  } catch (error) {
    signal.throwIfAborted();
    const cause = messageOf((error as Error).cause ?? error);
    // The query of a signed URL is a credential.
    const shown = bare.replace(/[?#].*/, '');
    throw new K0swayError('download-failed', `Could not download ${shown}: ${cause}.`, {
      hint: 'Check the version and the network. Without one, fill the cache first with `k0sway cache pull`.',
    });
  } finally {
    await dispatcher.destroy();
  }
}

/** `fetch` takes no credentials in a URL. */
function splitCredentials(
  url: string,
  token: Sensitive | undefined,
): { bare: string; authorization?: string } {
  const parsed = new URL(url);
  const login = parsed.username && decodeURIComponent(`${parsed.username}:${parsed.password}`);
  parsed.username = parsed.password = '';
  if (login) return { bare: parsed.href, authorization: `Basic ${Buffer.from(login).toString('base64')}` };
  return { bare: parsed.href, authorization: token && `Bearer ${token.reveal()}` };
}

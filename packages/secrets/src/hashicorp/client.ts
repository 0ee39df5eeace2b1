import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type Undici from 'undici';
import type { Dispatcher } from 'undici';
import { K0swayError, messageOf } from '../error.js';
import { homeOf, readIfPresent } from '../files.js';
import { parseRecord } from '../records.js';
import type { HashicorpSettings } from '../vault.js';

const TIMEOUT_MS = 30_000;
const LARGEST_ANSWER_BYTES = 32 * 1024 * 1024;

export interface Answer {
  status: number;
  /** Absent when the server did not send a JSON object. */
  body: Record<string, unknown> | undefined;
}

export interface VaultRequest {
  /** Below `/v1/`, not yet escaped. */
  path: string;
  /** Makes the request a write. */
  body?: unknown;
  signal?: AbortSignal;
}

/** One call to Vault's HTTP API, configured by the variables that the `vault` program reads. */
export async function callVault(
  settings: HashicorpSettings,
  env: NodeJS.ProcessEnv,
  { path, body, signal }: VaultRequest,
): Promise<Answer> {
  const address = addressOf(settings, env);
  const url = `${address.href.replace(/\/+$/, '')}/v1/${path.split('/').map(encodeURIComponent).join('/')}`;
  const headers = {
    'x-vault-token': await tokenOf(env),
    'x-vault-namespace': settings.namespace ?? env.VAULT_NAMESPACE,
    'x-vault-request': 'true',
  };
  const { request } = await undici();
  let dispatcher: Dispatcher | undefined;
  try {
    dispatcher = await dispatcherFor(env);
    const method = body === undefined ? 'GET' : 'POST';
    const response = await request(url, { method, headers, body: JSON.stringify(body), dispatcher, signal });
    return { status: response.statusCode, body: parseRecord(await response.body.text()) };
  } catch (cause) {
    signal?.throwIfAborted();
    throw new K0swayError(
      'vault-unreachable',
      `Cannot reach Vault at ${address.origin}: ${messageOf(cause)}`,
      {
        cause,
        hint: 'Check the address and the proxy variables. VAULT_CACERT names a private CA.',
      },
    );
  } finally {
    await dispatcher?.destroy();
  }
}

function addressOf(settings: HashicorpSettings, env: NodeJS.ProcessEnv): URL {
  const address = settings.address ?? env.VAULT_ADDR ?? '';
  if (/^https?:\/\//.test(address) && URL.canParse(address)) return new URL(address);
  throw new K0swayError('vault-address-invalid', 'Vault needs an http:// or https:// address.', {
    kind: 'usage',
    hint: "Set VAULT_ADDR, or the vault's address in the cluster file.",
  });
}

async function tokenOf(env: NodeJS.ProcessEnv): Promise<string> {
  const token = env.VAULT_TOKEN || (await readIfPresent(join(homeOf(env), '.vault-token')))?.toString();
  if (token) return token.trim();
  throw new K0swayError('vault-token-missing', 'There is no token for Vault.', {
    kind: 'usage',
    hint: 'Set VAULT_TOKEN, or run `vault login`.',
  });
}

async function dispatcherFor(env: NodeJS.ProcessEnv): Promise<Dispatcher> {
  const { EnvHttpProxyAgent } = await undici();
  const tls = { ca: env.VAULT_CACERT ? await readFile(env.VAULT_CACERT) : undefined };
  // Empty strings keep undici from falling back on process.env.
  return new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
    connect: tls,
    requestTls: tls,
    headersTimeout: TIMEOUT_MS,
    bodyTimeout: TIMEOUT_MS,
    maxResponseSize: LARGEST_ANSWER_BYTES,
  });
}

/** Loaded on first use. In a bundle, a CommonJS module has only its default export. */
async function undici(): Promise<typeof Undici> {
  return (await import('undici')).default;
}

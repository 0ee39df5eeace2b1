const FETCH_TIMEOUT_MS = 15_000;
const LARGEST_TEXT_BYTES = 1 << 20;

export async function fetchThroughProxy(url: string, signal?: AbortSignal): Promise<string> {
  // Bundled, a CommonJS module has no named exports.
  const { EnvHttpProxyAgent, fetch } = (await import('undici')).default;
  const dispatcher = new EnvHttpProxyAgent({
    headersTimeout: FETCH_TIMEOUT_MS,
    bodyTimeout: FETCH_TIMEOUT_MS,
    maxResponseSize: LARGEST_TEXT_BYTES,
    proxyTunnel: false,
  });
  // `fetch` takes no credentials in a URL, and its error would repeat them.
  const bare = new URL(url);
  const login = bare.username && Buffer.from(decodeURIComponent(`${bare.username}:${bare.password}`));
  bare.username = bare.password = '';
  const headers = login ? { authorization: `Basic ${login.toString('base64')}` } : undefined;
  try {
    const response = await fetch(bare, { dispatcher, headers, signal });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return await response.text();
  } finally {
    await dispatcher.destroy();
  }
}

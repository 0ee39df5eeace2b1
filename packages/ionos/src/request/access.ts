import { nodeAt, type Report, type SecretReader, type YamlNode } from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';
import { accessParameters, type AllParameters } from './schema.js';

const API_PATH = '/cloudapi/v6';
const DEFAULT_URL = `https://api.ionos.com${API_PATH}`;

/** How to reach the API. */
export interface Access {
  url: string;
  /** Lower-case hexadecimal. */
  fingerprint?: string;
  authorization: Sensitive;
  /** What to hide from output. */
  secrets: Sensitive[];
  proxy: string;
  noProxy: string;
}

interface Context {
  env: NodeJS.ProcessEnv;
  report: Report;
  secrets: SecretReader;
}

/** Each parameter of access defaults to a variable: `token` to IONOS_TOKEN, and so on. */
export function addEnvironment(entries: Map<string, YamlNode>, env: NodeJS.ProcessEnv): void {
  const isGiven = (key: string): boolean => Boolean(entries.get(key)?.content);
  // A stray token must not act for another account than the one that was named.
  const keys = accessParameters.keyof().options.filter((key) => key !== 'token' || !isGiven('password'));
  for (const key of keys) {
    const variable = `IONOS_${key.toUpperCase()}`;
    const content = env[variable];
    if (content && !isGiven(key)) entries.set(key, { content, place: { file: variable } });
  }
}

export async function readAccess(
  node: YamlNode,
  parameters: AllParameters,
  context: Context,
): Promise<Access> {
  const { env, report, secrets } = context;
  const fingerprint = parameters.certificate_fingerprint;
  const proxy = env.https_proxy ?? env.HTTPS_PROXY ?? '';
  if (proxy && !(/^https?:\/\//.test(proxy) && URL.canParse(proxy))) {
    report.error({ file: 'HTTPS_PROXY' }, 'must be an http or https URL');
  }
  const url = parameters.api_url ?? DEFAULT_URL;
  if (!isSafeUrl(url)) {
    report.error(nodeAt(node, 'api_url'), '"api_url" must be an https URL with no user, query or fragment');
  }
  return {
    url: url.replace(/\/+$/, '').replace(/^https:\/\/[^/]+$/, `$&${API_PATH}`),
    fingerprint,
    authorization: new Sensitive(await authorizationOf(node, context)),
    secrets: secrets.all,
    proxy,
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
  };
}

function isSafeUrl(url: string): boolean {
  return /^https:\/\/[^/@?#]+(\/[^?#]*)?$/.test(url) && URL.canParse(url);
}

async function authorizationOf(node: YamlNode, { report, secrets }: Context): Promise<string> {
  const has = (key: string): boolean => Boolean(nodeAt(node, key).content);
  const read = async (key: string): Promise<string | undefined> =>
    (await secrets.read(nodeAt(node, key)))?.reveal();
  if (has('token')) {
    const token = (await read('token'))?.trim();
    if (token !== undefined && !/^[!-~]+$/.test(token)) {
      report.error(nodeAt(node, 'token'), '"token" must be one word of ASCII text, without "Bearer"');
    }
    return `Bearer ${token}`;
  }
  if (!has('username') || !has('password')) {
    report.error(node, 'there are no credentials: set IONOS_TOKEN, or IONOS_USERNAME and IONOS_PASSWORD');
  }
  const pair = Buffer.from(`${await read('username')}:${await read('password')}`).toString('base64');
  return `Basic ${secrets.keep(pair).reveal()}`;
}

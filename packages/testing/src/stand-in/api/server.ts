import type { Handler } from '../http.js';
import { issue, type KeyPair } from '../pki.js';
import { authorize, certifiedUser, checkToken } from './access.js';
import { discover } from './discovery.js';
import { ApiError } from './errors.js';
import { locate, perform } from './rest.js';
import type { Store } from './store.js';
import { watch } from './watch.js';

/** Stands in for a kubelet's certificate signing request. */
export const KUBELET_CERTIFICATE_PATH = '/stand-in/kubelet-certificate';

/** kubectl's default, the strategic kind, is read as a plain merge patch. */
const MERGE_PATCH = /^application\/(strategic-)?merge-patch\+json/;

interface ApiOptions {
  store: Store;
  /** The stem of the cluster's CA. */
  authority: string;
  version: string;
  isReady: () => boolean;
}

export function issueKubeletPair(authority: string, node: string): KeyPair {
  return issue(authority, { name: `system:node:${node}`, groups: ['system:nodes'] });
}

export function apiHandler({ store, authority, version, isReady }: ApiOptions): Handler {
  return async (request, body, response) => {
    const url = new URL(request.url ?? '/', 'https://api');
    if (url.pathname === KUBELET_CERTIFICATE_PATH) {
      await store.member.awaitLeader();
      checkToken(store, request.headers.authorization, 'authentication');
      return issueKubeletPair(authority, (body as { node: string }).node);
    }

    if (url.pathname === '/version') {
      // k0sctl proves a worker's token with this request.
      if (request.headers.authorization) checkToken(store, request.headers.authorization, 'authentication');
      else certifiedUser(request);
      const [major, minor] = version.split('.');
      return { major, minor, gitVersion: `v${version}+k0s` };
    }

    const user = certifiedUser(request);
    if (['/readyz', '/livez', '/healthz'].includes(url.pathname)) {
      if (isReady() && (await store.member.hasQuorum())) return 'ok';
      throw new ApiError('InternalError', '[-]etcd failed: reason withheld\nreadyz check failed');
    }

    await store.member.awaitLeader();
    const document = discover(store.resources(), url.pathname);
    if (document) return document;
    const target = locate(store, url);
    authorize(user, target.resource.kind);
    if (request.method === 'PATCH' && !MERGE_PATCH.test(request.headers['content-type'] ?? '')) {
      throw new ApiError('UnsupportedMediaType', 'the body of the request was in an unknown format');
    }
    if (!['1', 'true'].includes(target.query.get('watch') ?? '')) {
      return perform(store, request.method ?? 'GET', target, body);
    }
    response.flushHeaders();
    watch(store, target, response);
    return undefined;
  };
}

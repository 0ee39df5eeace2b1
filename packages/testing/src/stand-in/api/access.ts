import type { IncomingMessage } from 'node:http';
import type { TLSSocket } from 'node:tls';
import { fromBase64 } from '../base64.js';
import { ApiError } from './errors.js';
import type { Store } from './store.js';

const NODE_KINDS = ['ConfigMap', 'Lease', 'Node'];

interface User {
  name: string;
  groups: string[];
}

export function certifiedUser(request: IncomingMessage): User {
  const socket = request.socket as TLSSocket;
  const { subject } = socket.getPeerCertificate() as { subject?: { CN: string; O?: string | string[] } };
  if (!socket.authorized || !subject) throw new ApiError('Unauthorized', 'Unauthorized');
  return { name: subject.CN, groups: [subject.O ?? []].flat() };
}

/** There is no RBAC: administrators may do everything, and nodes what a kubelet needs. */
export function authorize({ name, groups }: User, kind: string): void {
  if (groups.includes('system:masters')) return;
  if (groups.includes('system:nodes') && NODE_KINDS.includes(kind)) return;
  throw new ApiError('Forbidden', `${kind} is forbidden: User "${name}" cannot use this resource`);
}

/** Accepts a bootstrap token whose Secret exists, has not expired and allows this usage. */
export function checkToken(
  store: Store,
  header: string | undefined,
  usage: 'authentication' | 'controller-join',
): void {
  const [, id, secret] = /^Bearer ([a-z0-9]{6})\.([a-z0-9]{16})$/.exec(header ?? '') ?? [];
  const stored = store.get('Secret', `bootstrap-token-${id}`, 'kube-system');
  const field = (name: string): string => fromBase64(stored?.data?.[name]);
  // Controllers' tokens have an older spelling too.
  const isAllowed =
    field(`usage-bootstrap-${usage}`) === 'true' ||
    (usage === 'controller-join' && field('usage-controller-join') === 'true');
  const isValid =
    stored?.type === 'bootstrap.kubernetes.io/token' &&
    field('token-id') === id &&
    field('token-secret') === secret &&
    (!field('expiration') || Date.parse(field('expiration')) > Date.now()) &&
    isAllowed;
  if (!isValid) throw new ApiError('Unauthorized', 'Unauthorized');
}

import { decodeJoinToken, encodeJoinToken, type Host, isController } from '@k0sway/config';
import type { Sensitive } from '@k0sway/secrets';
import { isJoinToken, nodeKubeconfig } from '../declare/credentials.js';
import type { Target } from '../declare/declaration.js';
import { serverForControllers, serverForWorkers } from '../declare/endpoints.js';
import { futureControllers } from '../declare/roster.js';
import { noApi } from '../kube/api.js';
import type { Run } from './context.js';

/** What a new host joins with: a token, or with a client certificate the kubelet's whole configuration. */
export async function joinCredentials(
  run: Run,
  { host, facts }: Target,
): Promise<{ token?: Sensitive; kubeconfig?: Sensitive }> {
  const { join, controlPlaneUrl } = host.node ?? {};
  const given = givenToken(run, host);
  if (given && controlPlaneUrl)
    return { token: encodeJoinToken({ ...decodeJoinToken(given), server: controlPlaneUrl }) };
  if (given) return { token: given };

  const sponsor = [...futureControllers(run.declaration), ...run.controllers].find((controller) =>
    run.controllers.has(controller),
  );
  const caCertificate = run.caCertificate ?? facts.node.ca;
  if (sponsor && caCertificate && isController(host.role)) {
    return { token: await run.tokens.get('controller', serverForControllers(sponsor), caCertificate) };
  }
  const server = controlPlaneUrl ?? (sponsor && serverForWorkers(sponsor));
  if (!server || !caCertificate) throw noApi();
  if (!join) return { token: await run.tokens.get('worker', server, caCertificate) };
  if (join.auth === 'cert') {
    const cluster = { server, 'certificate-authority-data': Buffer.from(caCertificate).toString('base64') };
    return { kubeconfig: nodeKubeconfig(cluster, join) };
  }
  // k0s trades a bearer token for a certificate just as it does a bootstrap token.
  const token = encodeJoinToken({ role: 'worker', server, caCertificate, token: join.token });
  run.session.redactor.add(token);
  return { token };
}

/** A join token that the file brings: the host's own, else the cluster's. */
function givenToken({ session }: Run, { node }: Host): Sensitive | undefined {
  const join = node?.join;
  if (!join) return session.cluster.k0s.joinToken;
  return join.auth !== 'cert' && isJoinToken(join.token) ? join.token : undefined;
}

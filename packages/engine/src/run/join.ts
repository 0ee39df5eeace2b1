import { decodeJoinToken, encodeJoinToken, isController } from '@k0sway/config';
import type { Sensitive } from '@k0sway/secrets';
import { futureControllers } from '../declare/roster.js';
import type { Target } from '../declare/declaration.js';
import { serverForControllers, serverForWorkers } from '../declare/endpoints.js';
import { isJoinToken, nodeKubeconfig } from '../declare/credentials.js';
import { noApi } from '../kube/api.js';
import type { Run } from './context.js';

/** What a new host joins with: a token, or with a client certificate the kubelet's whole configuration. */
export async function joinCredentials(
  run: Run,
  { host, facts }: Target,
): Promise<{ token?: Sensitive; kubeconfig?: Sensitive }> {
  const { join, controlPlaneUrl } = host.node ?? {};
  const given = join
    ? join.auth !== 'cert' && isJoinToken(join.token)
      ? join.token
      : undefined
    : run.session.cluster.k0s.joinToken;
  if (given)
    return {
      token: controlPlaneUrl
        ? encodeJoinToken({ ...decodeJoinToken(given), server: controlPlaneUrl })
        : given,
    };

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
    return {
      kubeconfig: nodeKubeconfig(
        { server, 'certificate-authority-data': Buffer.from(caCertificate).toString('base64') },
        join,
      ),
    };
  }
  // k0s trades a bearer token for a certificate just as it does a bootstrap token.
  const token = encodeJoinToken({ role: 'worker', server, caCertificate, token: join.token });
  run.session.redactor.add(token);
  return { token };
}

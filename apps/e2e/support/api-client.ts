import { request } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import type { Testbed } from './testbed.js';

/** Runs some work while a client asks every controller, round after round, whether it is ready. */
export async function whilePolling<T>(bed: Testbed, work: () => Promise<T>) {
  const { clusters, users } = parse((await bed.text('kubeconfig', '--out', '-')).stdout);
  const decode = (text: string) => Buffer.from(text, 'base64');
  const tls = {
    ca: decode(clusters[0].cluster['certificate-authority-data']),
    cert: decode(users[0].user['client-certificate-data']),
    key: decode(users[0].user['client-key-data']),
  };
  const answers = (port: number) =>
    new Promise<boolean>((resolve) => {
      const path = '/api/v1/namespaces/kube-system/configmaps?limit=1';
      request(
        { host: '127.0.0.1', port, path, agent: false, signal: AbortSignal.timeout(10_000), ...tls },
        (response) => {
          resolve(response.resume().statusCode === 200);
        },
      )
        .on('error', () => resolve(false))
        .end();
    }).then((answered) => (answered ? true : Promise.reject(new Error('no answer'))));

  const ports = bed.sandbox.hosts.flatMap(({ apiPort }) => apiPort ?? []);
  const rounds = { answered: 0, unanswered: 0 };
  let working = true;
  const polling = (async () => {
    while (working) {
      rounds[(await Promise.any(ports.map(answers)).catch(() => false)) ? 'answered' : 'unanswered']++;
      await sleep(200);
    }
  })();
  try {
    return { result: await work(), rounds };
  } finally {
    working = false;
    await polling;
  }
}

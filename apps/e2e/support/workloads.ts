import { expect } from 'vitest';
import { patiently } from './environment.js';
import { manifest, pod } from './fixtures.js';
import type { Json, Testbed } from './testbed.js';

/** A Deployment of one pod, made by `pod`. */
export function deployment(template: Json) {
  const { metadata, spec } = template;
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: metadata.name, namespace: 'default' },
    spec: {
      selector: { matchLabels: metadata.labels },
      template: { metadata: { labels: metadata.labels }, spec },
    },
  };
}

export const on = (node: string) => ({ nodeSelector: { 'kubernetes.io/hostname': node } });

/** A web server with a Service on one worker, and a client on the other. */
export async function deployPair(bed: Testbed) {
  const serve = 'echo greetings >/tmp/index.html; echo serving; exec httpd -f -p 8080 -h /tmp';
  const service = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'web' },
    spec: { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 8080 }] },
  };
  const web = deployment(pod('web', { command: ['sh', '-c', serve], ...on('worker-1') }));
  await bed.sh(
    bed.via,
    'k0s kubectl apply -f -',
    manifest(service, web, deployment(pod('client', on('worker-2')))),
  );
}

/** That the pair talk by name, and that logs, exec and metrics work through each controller. */
export async function expectClusterToServe(bed: Testbed) {
  const checks = {
    'exec deploy/client -- timeout 5 wget -qO- http://web.default.svc.cluster.local': /^greetings$/,
    'logs deploy/web': /^serving$/,
    'top nodes': /worker-1 +\d+m[^]*worker-2 +\d+m/,
  };
  for (const controller of bed.names.filter((name) => name.startsWith('controller'))) {
    for (const [words, expected] of Object.entries(checks)) {
      const output = () => bed.sh(controller, `timeout 20 k0s kubectl ${words}`);
      await expect.poll(output, { ...patiently, interval: 1000 }).toMatch(expected);
    }
  }
}

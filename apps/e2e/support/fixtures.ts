import { createHash } from 'node:crypto';
import { mkdir, readFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { POD_IMAGE } from '@k0sway/testing';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { VERSIONS } from './environment.js';
import type { Age, Json, Testbed } from './testbed.js';

export const CHARTS = '/apis/helm.k0sproject.io/v1beta1/namespaces/kube-system/charts';
export const CONFIG_MAPS = '/api/v1/namespaces/default/configmaps';
export const SECRETS = '/api/v1/namespaces/default/secrets';

export function configMap(name: string, data: Json = { colour: 'red' }, namespace = 'default') {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data };
}

export function secret(name: string, stringData: Json = { password: 'not-to-be-lost' }) {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace: 'default' }, stringData };
}

export function pod(name: string, { image = POD_IMAGE, command = ['sleep', '3600'], ...spec }: Json = {}) {
  const containers = [{ name: 'main', image, imagePullPolicy: 'Never', command }];
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, labels: { app: name } },
    spec: { containers, automountServiceAccountToken: false, terminationGracePeriodSeconds: 0, ...spec },
  };
}

export function manifest(...objects: Json[]) {
  return objects.map((object) => stringify(object)).join('---\n');
}

export async function digestOf(path: string) {
  return createHash('sha256')
    .update(await readFile(path))
    .digest('hex');
}

/** A folder laid out like k0s's releases. */
export async function releaseFolder(bed: Testbed, age: Age, architectures = ['amd64'], given?: string) {
  const [version, binary] = [VERSIONS[age], given ?? (await bed.binary(age))];
  const folder = join(bed.dir, 'releases', version);
  await mkdir(folder, { recursive: true });
  const digest = await digestOf(binary);
  for (const arch of architectures) await symlink(binary, join(folder, `k0s-${version}-${arch}`));
  await bed.write(
    `releases/${version}/sha256sums.txt`,
    architectures.map((arch) => `${digest} *k0s-${version}-${arch}\n`).join(''),
  );
  return join(bed.dir, 'releases');
}

/**
 * Points the file at a k0s that passes every check, and whose service then runs `service` instead. For its other
 * commands, and as `$k0s`, it has a working binary of the new version.
 */
export async function useFaultyBinary(bed: Testbed, service: string, names = bed.names) {
  const working = await readFile(await bed.binary('new'));
  for (const name of names)
    await bed.sh(name, 'test -x /opt/k0s-new || { cat >/opt/k0s-new; chmod +x /opt/k0s-new; }', working);
  const script = `#!/bin/sh\nk0s=/opt/k0s-new\ncase $1 in controller | worker) ${service} ;; *) exec $k0s "$@" ;; esac\n`;
  const path = await bed.write('faulty-k0s', script, 0o755);
  for (const name of names) bed.spec.hosts.find((host: Json) => host.hostname === name).k0sBinaryPath = path;
}

/** Serves a Helm repository whose charts each hold one ConfigMap. `broken` cannot be rendered. */
export async function chartRepository(bed: Testbed) {
  const templates = {
    greeter: stringify(configMap('{{ .Release.Name }}', { greeting: '{{ .Values.greeting }}' })),
    broken: '{{ fail "this chart is broken on purpose" }}',
  };
  const entries: Json = {};
  for (const [name, template] of Object.entries(templates)) {
    const chart = { apiVersion: 'v2', name, version: '1.0.0' };
    await bed.write(`charts/${name}/Chart.yaml`, stringify(chart));
    await bed.write(`charts/${name}/templates/main.yaml`, template);
    await execa('tar', ['-czf', `${name}-1.0.0.tgz`, name], { cwd: join(bed.dir, 'charts') });
    entries[name] = [{ ...chart, urls: [`${name}-1.0.0.tgz`] }];
  }
  await bed.write('charts/index.yaml', stringify({ apiVersion: 'v1', entries }));
  return { name: 'local', url: await bed.sandbox.serve(join(bed.dir, 'charts')) };
}

export function chart(name: string, rest: Json = {}) {
  return {
    name,
    chartname: 'local/greeter',
    version: '1.0.0',
    namespace: 'default',
    values: { greeting: 'hello' },
    ...rest,
  };
}

/** The sandbox's own containerd settings as it writes them from 1.36. Listed in `files`, they cross over in the upgrade. */
export function sandboxDropIn() {
  const plugin = 'plugins."io.containerd.cri.v1.runtime"';
  const data = `version = 3\n[${plugin}]\nrestrict_oom_score_adj = true\n[${plugin}.containerd.runtimes.runc]\nprivileged_without_host_devices = true\n`;
  return { dst: '/etc/k0s/containerd.d/sandbox.toml', data };
}

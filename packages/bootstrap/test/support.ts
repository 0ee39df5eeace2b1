import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { encodeJoinToken, writeYaml } from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';
import { onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { loadResources, renderBootstrap, type RenderOptions } from '../src/index.js';

export const VERSION = 'v1.34.3+k0s.0';
export const DIGEST = 'a'.repeat(64);
const apiVersion = 'bootstrap.cluster.x-k8s.io/v1beta1';

export const config = (kind: string, spec: object, name: string, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  spec,
});
export const worker = (spec = {}, name = 'w') => config('K0sWorkerConfig', spec, name);
export const controller = (spec = {}, name = 'c') => config('K0sControllerConfig', spec, name);
export const secret = (name: string, stringData: object) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name },
  stringData,
});
export const machine = ({ kind, metadata }: ReturnType<typeof config>, spec = {}) => ({
  apiVersion: 'cluster.x-k8s.io/v1beta1',
  kind: 'Machine',
  metadata: { name: 'machine-1' },
  spec: { clusterName: 'demo', bootstrap: { configRef: { kind, name: metadata.name } }, ...spec },
});

export const tokenFor = (role: 'worker' | 'controller') =>
  encodeJoinToken({
    role,
    server: 'https://127.0.0.1:6443',
    caCertificate: 'ca',
    token: new Sensitive('abcdef.0123456789abcdef'),
  });

export const yamlOf = (documents: (object | string)[]) =>
  documents
    .map((document) => (typeof document === 'string' ? document : writeYaml(document as never)))
    .join('---\n');

/** Renders offline: nothing can be fetched unless the test says how. */
export async function render(documents: (object | string)[], options: RenderOptions = {}, env = {}) {
  const resources = await loadResources({ paths: ['-'], stdin: Readable.from([yamlOf(documents)]), env });
  const fetchText = () => Promise.reject(new Error('offline'));
  const defaults = { version: VERSION, sha256: { amd64: DIGEST }, joinToken: tokenFor('worker'), fetchText };
  return renderBootstrap(resources, { ...defaults, ...options });
}

export async function userData(...parameters: Parameters<typeof render>) {
  const text = (await render(...parameters)).rendered[0]!.cloudConfig.reveal();
  const data = parse(text, { version: '1.1' });
  const entries: { path: string; content: string; permissions: string; encoding?: string }[] =
    data.write_files;
  const files = Object.fromEntries(entries.map((file) => [file.path, file]));
  return { text, data, files, script: entries.at(-1)!.content };
}

export async function scratch() {
  const dir = await mkdtemp(join(tmpdir(), 'k0sway-bootstrap-'));
  onTestFinished(() => rm(dir, { recursive: true }));
  return dir;
}

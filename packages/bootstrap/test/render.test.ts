import { X509Certificate } from 'node:crypto';
import type { K0s } from '@k0sway/config';
import * as fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { customResourceDefinitions } from '../src/index.js';
import { createAuthority } from '../src/pki.js';
import {
  config,
  controller,
  DIGEST,
  machine,
  render,
  secret,
  tokenFor,
  userData,
  VERSION,
  worker,
} from './support.js';

const founding = { joinToken: undefined };
const objectsIn = (text: { reveal(): string }) =>
  parseAllDocuments(text.reveal()).map((document) => document.toJS());
const fromSecret = (name: string, key: string) => ({ secretRef: { name, key } });
const cluster = {
  apiVersion: 'cluster.x-k8s.io/v1beta2',
  kind: 'Cluster',
  metadata: { name: 'demo' },
  spec: {
    controlPlaneEndpoint: { host: 'api.demo.test', port: 6443 },
    clusterNetwork: { pods: { cidrBlocks: ['192.168.0.0/16'] }, services: { cidrBlocks: ['10.128.0.0/12'] } },
  },
};

describe('a worker', () => {
  it('gets a private token, and with no Machine keeps its host name', async () => {
    const joinToken = tokenFor('worker');
    const { text, files, script } = await userData([worker()], { joinToken });
    expect(text).toMatch(/^#cloud-config\n/);
    expect(files['/etc/k0s.token']).toMatchObject({ content: joinToken.reveal(), permissions: '0600' });
    expect(script).toContain('install worker --data-dir=/var/lib/k0s --token-file=/etc/k0s.token --force');
  });

  it("takes its Machine's name and version, and folds the kubelet's arguments", async () => {
    const args = [
      '--kubelet-extra-args="--v=2 --max-pods=9"',
      '--kubelet-extra-args --node-ip=10.0.0.1',
      '--labels a=b',
    ];
    const { script } = await userData([worker({ args }), machine(worker(), { version: 'v1.33.4' })]);
    expect(script).toContain('--v=2 --max-pods=9 --node-ip=10.0.0.1 --hostname-override=machine-1');
    expect(script).toContain('--labels=k0smotron.io/machine-name=machine-1 --labels=a=b');
    expect(script).toContain('k0s-v1.33.4%2Bk0s.0-amd64');
  });

  it('leaves the name to the system or the user when told to, and in a pool', async () => {
    const { spec, ...rest } = machine(worker());
    const pool = { ...rest, kind: 'MachinePool', spec: { template: { spec } } };
    const named = worker({ args: ['--kubelet-extra-args=--hostname-override=mine'] });
    expect((await userData([worker({ useSystemHostname: true }), machine(worker())])).script).not.toContain(
      'override',
    );
    expect((await userData([worker(), pool])).script).not.toContain('machine-1');
    expect((await userData([named, machine(named)])).script.match(/override=[\w-]+/g)).toEqual([
      'override=mine',
    ]);
  });

  it('is read in its v1beta2 spelling', async () => {
    const spec = {
      preK0sCommands: ['one'],
      postK0sCommands: ['two'],
      workingDir: '/opt/w',
      k0sInstallDir: '/opt/bin',
      version: 'v1.33.4-k0s.1',
    };
    const { files, script } = await userData([
      { ...worker(spec), apiVersion: 'bootstrap.cluster.x-k8s.io/v1beta2' },
    ]);
    expect(Object.keys(files)).toEqual(['/opt/w/k0s.token', '/opt/w/k0s-bootstrap.sh']);
    expect(script).toMatch(/k0sway_run one\n.*v1.33.4%2Bk0s.1.*\/opt\/bin\/k0s install.*k0sway_run two\n/s);
  });
});

describe('files', () => {
  it('come from Secrets and ConfigMaps, binary ones too', async () => {
    const map = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'm' }, binaryData: { k: '/wD+' } };
    const spec = {
      files: [
        { path: '/a', contentFrom: fromSecret('s', 'k') },
        { path: '/b', contentFrom: { configMapRef: { name: 'm', key: 'k' } } },
        { path: '/c', content: '', permissions: '755' },
      ],
    };
    expect((await userData([worker(spec), secret('s', { k: 'hush' }), map])).files).toMatchObject({
      '/a': { content: 'hush', permissions: '0600' },
      '/b': { content: '/wD+', encoding: 'b64', permissions: '0644' },
      '/c': { content: '', permissions: '0755' },
    });
  });

  it('stay literal', async () => {
    const piece = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom('$HOME', '${HOME}', '$$', '{{ x }}', '\n', '\r', ' ', '---'),
    );
    const property = fc.property(fc.array(piece), async (pieces) => {
      const content = pieces.join('');
      const { files } = await userData(
        [worker({ files: [{ path: '/f', content }] })],
        {},
        { HOME: '/home/me' },
      );
      expect(files['/f']!.content).toBe(content);
    });
    await fc.assert(property, { seed: 7, numRuns: 60 });
  });

  it('resolve before a token is asked for', async () => {
    const joinToken = vi.fn();
    const documents = [
      worker({}, 'good'),
      worker({ files: [{ path: '/a', contentFrom: fromSecret('s', 'k') }] }),
      secret('s', {}),
    ];
    await expect(render(documents, { joinToken })).rejects.toThrow('Secret "s" has no key "k"');
    expect(joinToken).not.toHaveBeenCalled();
  });
});

it('fills in variables, but not in commands or in kinds that it passes over', async () => {
  const other = 'apiVersion: x/v1\nkind: Other\nkey: ${UNSET}\n';
  const documents = [
    worker({ args: ['--labels=a=${A}'], preStartCommands: ['echo ${A}'] }, '${A}-${B:-w}'),
    other,
  ];
  const [result] = (await render(documents, {}, { A: 'one' })).rendered;
  expect(result!.name).toBe('one-w');
  expect(result!.cloudConfig.reveal()).toMatch(/echo \$\{A\}.*--labels=a=one/s);
  await expect(render(documents)).rejects.toThrow(/<stdin>:\d+:\d+: the variable A is not set/);
});

describe('custom user data', () => {
  const merged = (text: string) =>
    userData([worker({ customUserDataRef: fromSecret('s', 'k') }), secret('s', { k: text })]);

  it('adds to ours', async () => {
    const { data, files } = await merged(
      '#cloud-config\ntimezone: UTC\nruncmd: [[echo, 1], exit]\nwrite_files: [{path: /mine, permissions: 0640}]',
    );
    expect(data).toMatchObject({
      timezone: 'UTC',
      runcmd: ['sh /etc/k0s-bootstrap.sh || exit 1', ['echo', '1'], 'exit'],
    });
    expect(Object.keys(files)).toEqual(['/mine', '/etc/k0s.token', '/etc/k0s-bootstrap.sh']);
    expect(files['/mine']!.permissions).toBe('0640');
  });

  it.each([
    ['write_files: [{path: etc//k0s-bootstrap.sh, defer: true}]', 'already written for the install'],
    [
      'write_files: [{path: /a, encoding: gzip, content: !!binary H4sIAA==}]',
      '!!binary must hold UTF-8 text',
    ],
    ['cloud_final_modules: []', 'could switch the install off'],
    ['runcmd: reboot', '"runcmd" must be a list'],
    ['## template: jinja\n#cloud-config\n', 'only plain cloud-config'],
    ['#!/bin/sh\n', 'only plain cloud-config'],
  ])('is refused: %j', (text, message) => expect(merged(text)).rejects.toThrow(message));
});

describe('the download', () => {
  const list = `${DIGEST} *k0s-${VERSION}-amd64\n${'b'.repeat(64)} *k0s-${VERSION}-arm64\n`;

  it('is pinned to the stable release and its listed digests', async () => {
    const fetchText = async (url: string) => (url.endsWith('stable.txt') ? `${VERSION}\n` : list);
    const { script } = await userData([worker()], {
      version: undefined,
      sha256: undefined,
      fetchText,
      mirror: 'http://mirror.test/',
    });
    expect(script).toMatch(/x86_64\) .* a{64} .*http:\/\/mirror.test\/v1.34.3%2Bk0s.0\/k0s-.*-amd64/);
    expect(script).toMatch(/aarch64\) .* b{64} .*-arm64/);
  });

  it('takes its digest from the annotation, or from the name of a blob', async () => {
    const annotated = config('K0sWorkerConfig', {}, 'w', {
      annotations: { 'k0sway.io/sha256': `arm64=${DIGEST}` },
    });
    const blob = worker({ downloadURL: `oci://images.test/k0s@sha256:${DIGEST}` });
    expect((await userData([annotated], { sha256: undefined })).script).toMatch(/in\n {2}aarch64\) .* a{64}/);
    expect((await userData([blob], { sha256: undefined })).script).toContain(
      `${DIGEST} oci images.test/k0s@`,
    );
  });

  it("is never the latest in place of a Machine's version that is not understood", async () => {
    const documents = (spec = {}) => [worker(spec), machine(worker(), { version: 'v1.33' })];
    const unpinned = { version: undefined, fetchText: async () => VERSION };
    await expect(render(documents(), unpinned)).rejects.toThrow(
      'Machine "machine-1" has the version "v1.33"',
    );
    expect((await render(documents({ preInstalledK0s: true }), unpinned)).rendered).toHaveLength(1);
  });

  it('comes with a warning when it is the latest, for a cluster that may be older', async () => {
    const options = { k0s: { sha256: {} } as K0s, fetchText: async () => VERSION };
    expect((await render([worker()], { ...options, version: undefined })).warnings).toMatchObject([
      { message: expect.stringContaining('may be newer than the cluster') },
    ]);
    expect((await render([worker()], options)).warnings).toEqual([]);
  });

  it('asks for what cannot be looked up, unless k0s is there already', async () => {
    const nothing = { version: undefined, sha256: undefined };
    await expect(render([worker()], nothing)).rejects.toMatchObject({ code: 'no-version' });
    await expect(render([worker()], { sha256: undefined })).rejects.toMatchObject({ code: 'no-digest' });
    await expect(render([worker({ downloadURL: 'https://files.test/k0s' })], nothing)).rejects.toMatchObject({
      code: 'no-digest',
    });
    expect((await userData([worker({ preInstalledK0s: true })], nothing)).script).not.toContain(
      'k0sway_begin download',
    );
  });
});

describe('a controller', () => {
  it("founds the cluster with its CA and the Cluster's settings", async () => {
    const documents = [
      controller(),
      machine(controller()),
      cluster,
      secret('demo-ca', { 'tls.crt': 'c', 'tls.key': 'k' }),
    ];
    const { files, script } = await userData(documents, founding);
    expect(files['/var/lib/k0s/pki/ca.key']).toMatchObject({ content: 'k', permissions: '0600' });
    expect(parse(files['/etc/k0s.yaml']!.content).spec).toMatchObject({
      api: { externalAddress: 'api.demo.test' },
      network: { podCIDR: '192.168.0.0/16', serviceCIDR: '10.128.0.0/12' },
      storage: { etcd: { extraArgs: { name: 'machine-1' } } },
    });
    expect(script).toContain('--enable-dynamic-config=true');
    expect(script).toContain('AUTOPILOT_HOSTNAME=c');
    expect(script).not.toContain('--token-file');

    const joining = await userData(documents, { joinToken: tokenFor('controller') });
    expect(Object.keys(joining.files)).toEqual(['/etc/k0s.token', '/etc/k0s.yaml', '/etc/k0s-bootstrap.sh']);
  });

  it('names the endpoint only as a SAN under node-local load balancing', async () => {
    const k0s = { spec: { network: { nodeLocalLoadBalancing: { enabled: true } } } };
    const { files } = await userData([controller({ k0s }), cluster], founding);
    expect(parse(files['/etc/k0s.yaml']!.content).spec.api).toEqual({ sans: ['api.demo.test'] });
  });

  it("takes the joined cluster's k0s.yaml, unless it brings its own", async () => {
    const k0s = { sha256: {}, config: { spec: { network: { provider: 'calico' } } } } as K0s;
    const k0sYaml = async (spec: object) =>
      (await userData([controller(spec)], { k0s, joinToken: tokenFor('controller') })).files['/etc/k0s.yaml']!
        .content;
    expect(await k0sYaml({})).toContain('provider: calico');
    expect(await k0sYaml({ files: [{ path: '/etc/k0s.yaml', content: 'mine' }] })).toBe('mine');
  });

  it('never founds by accident', async () => {
    await expect(render([controller(), controller({}, 'd')], founding)).rejects.toMatchObject({
      code: 'several-founders',
    });
    await expect(render([controller()])).rejects.toThrow(
      "needs a controller's join token, and this one is for a worker",
    );
    await expect(render([worker()], founding)).rejects.toThrow("needs a worker's join token");
  });

  it.each([
    ['tunnel', 'demo-tunneled-kubeconfig', { server: 'https://frp.test:31443' }],
    [
      'proxy',
      'demo-proxied-kubeconfig',
      { server: 'https://api.demo.test:6443', 'proxy-url': 'http://frp.test:31443' },
    ],
  ])('gets both ends of a %s', async (mode, name, route) => {
    const ca = await createAuthority('ca');
    const documents = [
      controller({ tunneling: { enabled: true, mode, serverAddress: 'frp.test' } }),
      cluster,
      secret('demo-ca', { 'tls.crt': ca.certificate, 'tls.key': ca.key.reveal() }),
    ];
    const { rendered, tunnelServer } = await render(documents, founding);
    const objects = objectsIn(tunnelServer!);
    expect(objects.find(({ kind }) => kind === 'Service').spec.ports).toMatchObject([
      { port: 7000, nodePort: 31700 },
      { port: 6443, nodePort: 31443 },
    ]);
    const kubeconfig = parse(atob(objects.find(({ metadata }) => metadata.name === name).data.value));
    expect(kubeconfig.clusters[0].cluster).toMatchObject(route);
    const client = new X509Certificate(atob(kubeconfig.users[0].user['client-certificate-data']));
    expect(client.verify(new X509Certificate(ca.certificate).publicKey)).toBe(true);
    expect(rendered[0]!.cloudConfig.reveal()).toContain(objects[0].data.value);

    const joining = { joinToken: tokenFor('controller') };
    await expect(render(documents, joining)).rejects.toThrow('Secret "demo-frp-token"');
    expect((await userData([...documents, tunnelServer!.reveal()], joining)).text).toContain(
      objects[0].data.value,
    );
  });
});

it('stamps Secrets and ready configs out of a template, with one token', async () => {
  const template = {
    metadata: { labels: { 'cluster.x-k8s.io/cluster-name': 'demo' }, finalizers: ['x.test/f'] },
    spec: { secretMetadata: { labels: { team: 'a' }, annotations: { note: 'b' } } },
  };
  const joinToken = vi.fn(async () => tokenFor('worker'));
  const { rendered } = await render([config('K0sWorkerConfigTemplate', { template }, 'pool')], {
    count: 3,
    joinToken,
  });
  expect(rendered.map(({ name }) => name)).toEqual(['pool-0', 'pool-1', 'pool-2']);
  expect(joinToken).toHaveBeenCalledOnce();
  expect(objectsIn(rendered[2]!.manifests)).toMatchObject([
    {
      type: 'cluster.x-k8s.io/secret',
      metadata: {
        name: 'pool-2',
        labels: { 'cluster.x-k8s.io/cluster-name': 'demo', team: 'a' },
        annotations: { note: 'b' },
      },
      data: { format: btoa('cloud-config'), value: btoa(rendered[2]!.cloudConfig.reveal()) },
    },
    {
      kind: 'K0sWorkerConfig',
      metadata: template.metadata,
      status: { ready: true, dataSecretName: 'pool-2' },
    },
  ]);
});

it.each([
  [{ ignition: { variant: 'flatcar' } }, /<stdin>:\d+:\d+: Ignition is not supported/],
  [{ provisioner: { platform: 'windows' } }, 'Windows is not supported'],
  [{ preStartCommand: ['x'] }, 'did you mean "preStartCommands"'],
  [{ version: 'newest' }, 'must be a k0s version'],
  [{ downloadURL: 'ftp://files.test/k0s' }, 'must be an http, https or oci URL'],
  [{ args: ['--labels=a=b c'] }, 'belongs to no flag'],
  [{ args: ['--labels="a'] }, 'do not balance'],
  [{ files: [{ path: 'a', content: '' }] }, 'must be an absolute path'],
  [{ files: [{ path: '/a' }] }, 'exactly one of content and contentFrom'],
  [{ files: [{ path: '/a', contentFrom: {} }] }, 'exactly one of secretRef and configMapRef'],
  [{ files: [{ path: '/a', content: '', permissions: 'rw' }] }, 'must be octal'],
  [{ files: ['/a', '//a'].map((path) => ({ path, content: '' })) }, '/a is listed twice'],
  [{ files: [{ path: '/etc/k0s.token', content: '' }] }, 'which the install writes itself'],
])('refuses %j', (spec, message) => expect(render([worker(spec)])).rejects.toThrow(message));

it('ships the CRDs that its schemas give', () =>
  expect(customResourceDefinitions()).toMatchFileSnapshot('../deploy/crds.yaml'));

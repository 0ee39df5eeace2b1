import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { file, folder, load, problems, withHosts } from './support.js';

const CONTROLLER = 'role: controller, ssh: { address: a }';

describe('hosts', () => {
  it('reads each kind of connection, and names the host', async () => {
    const { cluster, cwd, warnings } = await load(
      withHosts(
        'role: controller, ssh: { address: a, port: 22, keyPath: ~/key, bastion: { address: b, user: ops } }',
        'role: worker, openSSH: { address: "2001:db8::1", port: 23, options: { BatchMode: on, ConnectTimeout: 5 } }',
        'role: worker, localhost: { enabled: true }, hostname: Here',
      ),
    );
    expect(cluster.hosts.map(({ name }) => name)).toEqual(['a', '[2001:db8::1]:23', 'here']);
    expect(cluster.hosts.map(({ connection }) => connection)).toMatchObject([
      { type: 'ssh', port: undefined, keyPath: join(cwd, 'key'), bastion: { type: 'ssh', user: 'ops' } },
      { type: 'openssh', multiplex: true, options: { BatchMode: 'yes', ConnectTimeout: '5' } },
      { type: 'local' },
    ]);
    expect(warnings).toEqual(['key does not exist']);
  });

  it('moves install flags into the fields that mean the same', async () => {
    const flags = [
      '--enable-worker',
      '--no-taints=true',
      '--data-dir /data/',
      '-c',
      '/etc/k.yaml',
      '--enable-dynamic-config',
      '-e A=b=c',
      '--force',
      "--labels 'a=b'",
      '--kubelet-extra-args=--v=2 --hostname-override=Node',
    ];
    const { host, cluster } = await load(
      file({ host: `dataDir: /old, installFlags: ${JSON.stringify(flags)}` }),
    );
    expect(host).toMatchObject({
      role: 'controller+worker',
      noTaints: true,
      dataDir: '/data',
      configPath: '/etc/k.yaml',
    });
    expect(host).toMatchObject({ hostname: 'node', environment: { A: 'b=c' } });
    expect(host.flags).toEqual({ labels: ['a=b'], 'kubelet-extra-args': ['--v=2 --hostname-override=Node'] });
    expect(cluster.k0s.dynamicConfig).toBe(true);
  });

  it('does not rename a single node', async () => {
    const { host } = await load(withHosts('role: single, localhost: true, hostname: box'));
    expect(host).toMatchObject({ name: 'box', hostname: undefined });
  });

  it('keeps hooks, and warns of those that never run', async () => {
    const { host, warnings } = await load(
      file({ host: 'hooks: { apply: { after: [date, true] }, aply: { after: [x] } }' }),
    );
    expect(host.hooks).toEqual({ apply: { after: ['date', 'true'] } });
    expect(warnings).toEqual(['hooks under "aply" never run; did you mean "apply"?']);
  });

  it('reports every mistake in one run', async () => {
    const text = withHosts(
      'role: controler, ssh: { adress: a }',
      'role: worker, ssh: { address: b }, files: [{ src: gone, dstDir: /d }]',
      'role: worker, ssh: { address: b, port: 22 }',
      'role: worker, winRM: { address: c }',
    );
    expect(await problems(`${text}  options: { wait: { timeout: 5 } }`)).toEqual([
      expect.stringMatching(/^k0sway.yaml:5:13: "role" must be one of .*did you mean "controller"\?$/),
      'k0sway.yaml:5:24: "address" is required',
      'k0sway.yaml:5:31: unknown field "adress"; did you mean "address"?',
      'k0sway.yaml:6:57: no file matches gone',
      'k0sway.yaml:7:5: host b is listed twice; the first is at k0sway.yaml:6:5',
      expect.stringContaining('8:21: "winRM" is not supported'),
      expect.stringContaining('9:31: "timeout" must be a duration with a unit'),
    ]);
  });

  it.each([
    [['role: worker, ssh: { address: a }'], 'no host is a controller'],
    [[`${CONTROLLER}, reset: true`], 'every controller is to be reset'],
    [[CONTROLLER, 'role: single, localhost: true'], 'must be the only host'],
    [
      [`${CONTROLLER}, hostname: h`, 'role: worker, localhost: true, hostname: H'],
      'host name h is listed twice',
    ],
    [[`${CONTROLLER}, localhost: true`], 'exactly one of ssh'],
    [['role: single, ssh: { address: -oProxyCommand=x }'], 'does not start with "-"'],
    [['role: single, ssh: { address: "a:22" }'], 'must stand alone'],
    [[`${CONTROLLER}, privateAddress: [10.0.0.1, 10.0.0.2]`], 'at most one IPv4'],
    [[`${CONTROLLER}, privateAddress: [nowhere]`], 'must be an IP address'],
    [[`${CONTROLLER}, dataDir: data`], 'absolute path'],
    [[`${CONTROLLER}, dataDir: "/a\\nb"`], 'control characters'],
    [[`${CONTROLLER}, dataDir: /var/..`], 'root directory'],
    [[`${CONTROLLER}, environment: { 1A: b }`], 'not a valid variable name'],
    [[`${CONTROLLER}, installFlags: ["--labels='a"]`], 'do not balance'],
    [[`${CONTROLLER}, installFlags: [debug]`], 'belongs to no flag'],
    [[`${CONTROLLER}, installFlags: [--debug --single]`], 'an item of its own'],
    [[`${CONTROLLER}, useExistingK0s: true, uploadBinary: true`], 'excludes'],
  ])('refuses %j', async (hosts, message) => {
    expect(await problems(withHosts(...hosts))).toEqual([expect.stringContaining(message)]);
  });
});

describe('files', () => {
  const files = { 'conf/a.txt': 'a', 'conf/sub/.b': 'b' };
  const entry = (fields: string) => file({ host: `files: [{ ${fields} }]` });

  it.each([
    ['src: conf, dstDir: /d/', ['/d/a.txt', '/d/sub/.b'], 0o600],
    ['src: "conf/**/*.txt", dstDir: /d, perm: 0640', ['/d/a.txt'], 0o640],
    ['src: conf/a.txt, dst: /e/f, dstDir: /d, perm: "644"', ['/e/f'], 0o644],
    ['src: conf/a.txt, dst: f, dstDir: /d, perm: 493', ['/d/f'], 0o755],
    ['data: text, name: x, dstDir: /d', ['/d/x'], 0o644],
    ['src: "https://example.com/b-%v?key=1", dstDir: /d', ['/d/b-%v'], 0o644],
  ])('places %s', async (fields, destinations, mode) => {
    const { host } = await load(entry(fields), { files });
    expect(host.files).toMatchObject(
      destinations.map((destination) => ({ destination, mode, directoryMode: 0o755 })),
    );
  });

  it.each([
    ['src: conf, dst: /d', 'several files'],
    ['src: conf', 'needs dst or dstDir'],
    ['dst: /d', 'either src or data'],
    ['data: x, dst: relative', 'absolute path'],
    ['data: x, dstDir: /d', 'has no name'],
    ['data: x, dst: /d, perm: 644', 'write 0644'],
    ['data: x, dst: /d, perm: 0689', 'octal'],
    [`src: conf/a.txt, dst: /d, sha256: ${'1'.repeat(64)}`, 'not the digest'],
  ])('refuses %s', async (fields, message) => {
    expect(await problems(entry(fields), { files })).toEqual([expect.stringContaining(message)]);
  });

  it('names the line of a pinned file that cannot be read', async () => {
    // Even root cannot open a socket as a file.
    const path = join(await folder({}), 'socket');
    const server = createServer().listen(path);
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    expect(await problems(entry(`src: ${path}, dst: /d, sha256: ${'a'.repeat(64)}`))).toEqual([
      expect.stringMatching(/^k0sway.yaml:5:\d+: cannot read the file/),
    ]);
  });
});

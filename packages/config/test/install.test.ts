import { execFileSync } from 'node:child_process';
import { Sensitive } from '@k0sway/secrets';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import * as config from '../src/index.js';
import { SEEDED } from './support.js';

const {
  describeInstall,
  environmentFiles,
  parseSecretsFile,
  formatFlags,
  normaliseFlags,
  parseArguments,
  parseEnvironmentFile,
} = config;
const meaning = (line: string) => normaliseFlags(parseArguments(line.split('|')));

describe('flags', () => {
  it('reads every spelling', () => {
    const flags = parseArguments(
      'k0s controller -d -c /c -eA=1 --env B=2 --single --kubelet-extra-args --v=2'.split(' '),
    );
    expect(formatFlags(flags).join(' ')).toBe(
      '--config=/c --debug=true --env=A=1 --env=B=2 --kubelet-extra-args=--v=2 --single=true',
    );
    expect(config.roleOf('controller', flags)).toBe('single');
    expect(config.roleOf('controller', parseArguments(['--enable-worker=false']))).toBe('controller');
    expect(config.kubeletArgument(flags, 'v')).toBe('2');
  });

  it.each([
    ['--enable-worker', '--enable-worker=true'],
    ['--single|--enable-worker', '--single=1'],
    ['--debug=false|--data-dir=/var/lib/k0s/|-c|/etc/k0s/k0s.yaml|--token-file=/t|--force', ''],
    ['--labels=b=2|--labels|a', '--labels=a=,b=2'],
    ['--kubelet-extra-args=--b=2  --a=1', '--kubelet-extra-args=--a=1 --b=2'],
    [
      '-l|etcd=debug',
      '--logging=containerd=info,etcd=debug,konnectivity-server=1,kube-apiserver=1,kubelet=1',
    ],
    ['--k0s-cloud-provider-update-frequency=5m', '--k0s-cloud-provider-update-frequency=5m0s'],
  ])('sees no difference between %s and %s', (a, b) => {
    expect(meaning(a)).toEqual(meaning(b));
  });

  it.each(['--debug', '--verbose=false', '--data-dir=/data', '--taints=a=b:NoSchedule', '-l|kubelet=4'])(
    'keeps %s',
    (line) => {
      expect(Object.keys(meaning(line))).toHaveLength(1);
    },
  );
});

describe('describeInstall', () => {
  const host = { noTaints: true, flags: {}, environment: {} };

  it('describes the founding controller', () => {
    const install = describeInstall(
      { ...host, role: 'controller+worker' },
      { joins: false, dynamicConfig: true, arch: 'arm' },
    );
    expect(install).toMatchObject({
      service: 'k0scontroller',
      environment: { ETCD_UNSUPPORTED_ARCH: 'arm' },
    });
    expect(formatFlags(install.flags).join(' ')).toBe(
      '--config=/etc/k0s/k0s.yaml --data-dir=/var/lib/k0s --enable-dynamic-config=true --enable-worker=true --no-taints=true',
    );
  });

  it.each([
    [[], '--node-ip=10.0.0.1 --hostname-override=w'],
    [['--enable-cloud-provider'], '--hostname-override=w'],
    [
      ['--kubelet-extra-args=--node-ip=10.0.0.2 --hostname-override=x'],
      '--node-ip=10.0.0.2 --hostname-override=w',
    ],
  ])('describes a worker with %j', (argv, kubelet) => {
    const worker = { ...host, role: 'worker' as const, hostname: 'w', flags: parseArguments(argv) };
    const { flags } = describeInstall(worker, { joins: true, dynamicConfig: true, nodeIp: '10.0.0.1' });
    expect(flags).toEqual({
      ...worker.flags,
      'data-dir': ['/var/lib/k0s'],
      'token-file': ['/etc/k0s/k0stoken'],
      'kubelet-extra-args': [kubelet],
    });
  });
});

describe('environment files', () => {
  const values = fc.string({
    unit: fc.oneof(fc.constantFrom(...'%$`\\"\' =#x41\t\r\n\x85\u2028é'), fc.constant('\nexport B=')),
  });

  it.each(['systemd', 'openrc'] as const)('keeps any value literal for %s', async (init) => {
    await fc.assert(
      fc.property(values, values, (A, Z) => {
        expect(parseEnvironmentFile(init, environmentFiles(init, 's', { A, Z })[0].content.reveal())).toEqual(
          {
            A,
            Z,
          },
        );
      }),
      SEEDED,
    );
  });

  it('gives a real shell the same values', async () => {
    const samples = await fc.sample(values, SEEDED);
    const [{ content }] = environmentFiles(
      'openrc',
      's',
      Object.fromEntries(samples.map((value, n) => [`V${n}`, value])),
    );
    const input = `${content.reveal()}printf '%s\\0' ${samples.map((_, n) => `"$V${n}"`).join(' ')}`;
    expect(execFileSync('sh', { input, encoding: 'utf8' }).split('\0')).toEqual([...samples, '']);
  });

  it("escapes systemd's specifiers", () => {
    const [{ path, content }] = environmentFiles('systemd', 'k0sworker', { A: '%h "$x"\n' });
    expect(path).toBe('/etc/systemd/system/k0sworker.service.d/env.conf');
    expect(content.reveal()).toBe('[Service]\nEnvironment="A=%%h \\"$x\\"\\x0a"\n');
  });

  it('keeps any secret out of the unit, and literal in the file that the unit names', async () => {
    await fc.assert(
      fc.property(values, values, (A, Z) => {
        const [dropIn, secrets] = environmentFiles('systemd', 's', {
          A: new Sensitive(A),
          Z: new Sensitive(Z),
        });
        expect(dropIn.content.reveal()).toBe(`[Service]\nEnvironmentFile=${secrets.path}\n`);
        expect(parseSecretsFile(secrets.content.reveal())).toEqual({ A, Z });
      }),
      SEEDED,
    );
  });

  it('reads what k0sctl writes', () => {
    const expected = { A: 'b c', D: 'e' };
    expect(parseEnvironmentFile('systemd', '[Service]\nEnvironment="A=b c"\nEnvironment=D=e\n')).toEqual(
      expected,
    );
    expect(parseEnvironmentFile('openrc', "# it's ours\nexport 'A=b c'\nexport D=e\n")).toEqual(expected);
  });
});

it.each(['controller', 'worker'] as const)('encodes and decodes a %s token', (role) => {
  const parts = {
    role,
    server: 'https://[2001:db8::1]:6443',
    caCertificate: 'PEM\n',
    token: new Sensitive('a.b'),
  };
  const decoded = config.decodeJoinToken(config.encodeJoinToken(parts));
  expect(decoded).toEqual(parts);
  expect(decoded.token.reveal()).toBe('a.b');
});

it('takes a duration for the same however Go spells it', () => {
  const flags = (value: string) => normaliseFlags({ 'api-server-stop-timeout': [value] });
  expect(flags('60s')).toEqual(flags('1m0s'));
  expect(flags('60s')).not.toEqual(flags('1m1s'));
});

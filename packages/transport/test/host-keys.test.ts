import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { trustHostKey } from '../src/index.js';
import { createLab, REMOTE_KINDS } from './support/lab.js';

const lab = createLab();
const { hostKey } = lab;
const [ecdsaKey, otherKey] = [lab.key('ecdsa'), lab.key()];
let port: number;
let name: string;

beforeAll(async () => {
  ({ port } = await lab.sshd({ hostKeys: [hostKey, ecdsaKey] }));
  name = `[127.0.0.1]:${port}`;
});

describe.each(REMOTE_KINDS)('%s', (kind) => {
  const login = (options = {}) => lab.login(kind, port, { options });
  const strict = { stricthostkeychecking: 'yes' };

  test.each(['yes', 'no'])('records and reports an unknown key once (hashed: %s)', async (HashKnownHosts) => {
    const file = lab.write(lab.path('known hosts'), '# no line break');
    const client = lab.client({ env: { SSH_KNOWN_HOSTS: file } });
    await client.hello(login({ HashKnownHosts }));
    await client.hello(login({ HashKnownHosts }));
    expect(client.events.filter(({ type }) => type !== 'debug')).toEqual([
      { type: 'host-key-recorded', address: `127.0.0.1:${port}`, fingerprint: hostKey.fingerprint, file },
    ]);
    expect(String(execFileSync('ssh-keygen', ['-F', name, '-f', file]))).toContain(hostKey.public);
    expect(readFileSync(file, 'utf8').includes(name)).toBe(HashKnownHosts === 'no');
  });

  test('refuses an unknown key when strict', async () => {
    const client = lab.client();
    await expect(client.hello(login(strict))).rejects.toMatchObject({ code: 'host-key-unknown' });
    expect(existsSync(client.knownHosts)).toBe(false);
  });

  test.each([{}, { StrictHostKeyChecking: 'no' }])('refuses a changed key given %j', async (options) => {
    const client = lab.client();
    client.write('known_hosts', `${name} ${otherKey.public}\n`);
    await expect(client.hello(login(options))).rejects.toMatchObject({
      code: 'host-key-changed',
      message: expect.stringContaining(hostKey.fingerprint),
      hint: expect.stringContaining('k0sway trust'),
    });
  });

  test('knows a host by a hashed entry of its second key in the global file', async () => {
    const GlobalKnownHostsFile = lab.write(lab.path(), `${name} ${ecdsaKey.public}\n`);
    execFileSync('ssh-keygen', ['-H', '-f', GlobalKnownHostsFile], { stdio: 'pipe' });
    expect(await lab.client().hello(login({ ...strict, GlobalKnownHostsFile }))).toBe('hello\n');
  });

  test.each([
    ['its first key', hostKey, undefined],
    ['its second key', ecdsaKey, undefined],
    ['a key that it no longer has', otherKey, 'host-key-changed'],
    ['an old key of its second type', lab.key('ecdsa'), 'host-key-changed'],
  ])('finds %s among a thousand hashed entries', async (_, key, code) => {
    const others = Array.from({ length: 1000 }, (_, index) => `node-${index} ${otherKey.public}\n`);
    const client = lab.client();
    const file = client.write('known_hosts', `${others.join('')}${name} ${key.public}\n`);
    execFileSync('ssh-keygen', ['-H', '-f', file], { stdio: 'pipe' });
    const before = readFileSync(file, 'utf8');
    expect(await client.hello(login()).catch((error) => error.code)).toBe(code ?? 'hello\n');
    expect(readFileSync(file, 'utf8')).toBe(before);
  });

  test('refuses a key that is revoked by a hashed entry', async () => {
    const client = lab.client();
    const file = client.write('known_hosts', `${name} ${hostKey.public}\n`);
    execFileSync('ssh-keygen', ['-H', '-f', file], { stdio: 'pipe' });
    client.write('known_hosts', readFileSync(file, 'utf8').replace(/.+/, '$&\n@revoked $&'));
    await expect(client.hello(login())).rejects.toMatchObject({ code: 'host-key-revoked' });
  });

  test('refuses a key that it cannot record', async () => {
    const UserKnownHostsFile = `${lab.write(lab.path(), '')}/known_hosts`;
    await expect(lab.client().hello(login({ UserKnownHostsFile }))).rejects.toThrow('Cannot record');
  });

  test('refuses a revoked key', async () => {
    const GlobalKnownHostsFile = lab.write(lab.path(), `@revoked * ${hostKey.public}\n`);
    await expect(lab.client().hello(login({ GlobalKnownHostsFile }))).rejects.toMatchObject({
      code: 'host-key-revoked',
    });
  });

  test('honours a certificate authority in the global file', async () => {
    const [authority, signed] = [lab.key(), lab.key()];
    execFileSync('ssh-keygen', [
      '-q',
      '-s',
      authority.path,
      '-h',
      '-I',
      'host',
      '-n',
      '127.0.0.1',
      `${signed.path}.pub`,
    ]);
    const server = await lab.sshd({
      hostKeys: [signed],
      config: [`HostCertificate ${signed.path}-cert.pub`],
    });
    const GlobalKnownHostsFile = lab.write(lab.path(), `@cert-authority * ${authority.public}\n`);
    expect(
      await lab
        .client()
        .hello(lab.login(kind, server.port, { options: { ...strict, GlobalKnownHostsFile } })),
    ).toBe('hello\n');
  });

  test('trusts a new key only by its fingerprint, and keeps other entries', async () => {
    const client = lab.client();
    const before = `# mine\nother,${name} ${otherKey.public}\n${name} ${otherKey.public}\n`;
    const file = client.write('known_hosts', before);
    await expect(client.hello(login())).rejects.toMatchObject({ code: 'host-key-changed' });
    await expect(trustHostKey(login(), otherKey.fingerprint, client)).rejects.toMatchObject({
      kind: 'refused',
      details: { presented: [hostKey.fingerprint, ecdsaKey.fingerprint] },
    });
    expect(readFileSync(file, 'utf8')).toBe(before);

    await trustHostKey(login({ HashKnownHosts: 'no' }), ecdsaKey.fingerprint, client);
    expect(readFileSync(file, 'utf8')).toBe(`# mine\nother ${otherKey.public}\n${name} ${ecdsaKey.public}\n`);
    expect(await client.hello(login())).toBe('hello\n');
  });

  test('offers no credential while it looks at a key', async () => {
    const server = await lab.sshd();
    await trustHostKey(lab.login(kind, server.port), hostKey.fingerprint, lab.client());
    await expect.poll(() => server.count('[preauth]')).toBeGreaterThan(0);
    expect(server.count('publickey')).toBe(0);
  });
});

describe.each([{}, { AddressFamily: 'inet' }])('a pinned key, with the options %j', (options) => {
  test.each([hostKey.public, ecdsaKey.public, ecdsaKey.fingerprint])('is enough (%#)', async (pin) => {
    const client = lab.client();
    client.write('known_hosts', `${name} ${otherKey.public}\n`);
    expect(await client.hello(lab.login('ssh', port, { hostKey: pin, options }))).toBe('hello\n');
  });

  test('is refused once it is revoked', async () => {
    const client = lab.client();
    client.write('known_hosts', `@revoked * ${hostKey.public}\n`);
    const pinned = lab.login('ssh', port, { hostKey: hostKey.public, options });
    await expect(client.hello(pinned)).rejects.toMatchObject({ code: 'host-key-revoked' });
  });

  test.each([otherKey.public, otherKey.fingerprint])('must match (%#)', async (pin) => {
    await expect(lab.client().hello(lab.login('ssh', port, { hostKey: pin, options }))).rejects.toMatchObject(
      { code: 'host-key-changed' },
    );
  });
});

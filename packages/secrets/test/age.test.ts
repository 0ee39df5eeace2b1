import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { createReadStream, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { describe, expect, it } from 'vitest';
import {
  decryptStream,
  encryptStream,
  openVault,
  ownRecipient,
  rekeyVault,
  Sensitive,
} from '../src/index.js';
import { lacks, scratch } from './support.js';

function person() {
  const env = { XDG_CONFIG_HOME: scratch() };
  return { env, identityFile: join(env.XDG_CONFIG_HOME, 'k0sway/age-identity.txt') };
}

function project(...recipients: string[]) {
  return { type: 'age' as const, path: join(scratch(), 'vault.age'), recipients };
}

const value = new Sensitive('hunter2\nü');

describe('an age vault', () => {
  it('makes nothing until the first write, then private files', async () => {
    const [me, settings] = [person(), project()];
    const vault = openVault(settings, me);
    expect(await vault.get('key')).toBeUndefined();
    expect(readdirSync(me.env.XDG_CONFIG_HOME)).toEqual([]);

    await vault.set('__proto__', value);
    expect((await vault.get('__proto__'))?.reveal()).toBe(value.reveal());
    expect(await vault.get('constructor')).toBeUndefined();
    expect(readFileSync(settings.path, 'latin1')).not.toContain('hunter2');
    for (const path of [settings.path, me.identityFile]) expect(statSync(path).mode & 0o777).toBe(0o600);
  });

  it('loses nothing to writers that race', async () => {
    const [me, settings] = [person(), project()];
    const keys = ['a', 'b', 'c', 'd', 'e'];
    await Promise.all(keys.map((key) => openVault(settings, me).set(key, new Sensitive(key))));
    for (const key of keys) expect((await openVault(settings, me).get(key))?.reveal()).toBe(key);
  });

  it('keeps every reader until it is rekeyed', async () => {
    const [founder, colleague] = [person(), person()];
    const settings = project(await ownRecipient(colleague));
    await openVault(settings, founder).set('a', value);
    await openVault(settings, colleague).set('b', value);
    expect(await openVault(settings, founder).get('b')).toBeDefined();

    await expect(rekeyVault({ ...settings, recipients: [] }, founder)).rejects.toMatchObject({
      code: 'needs-confirmation',
      message: expect.stringContaining(await ownRecipient(colleague)),
    });
    expect(await openVault(settings, colleague).get('a')).toBeDefined();

    const confirm = () => Promise.resolve(true);
    expect(await rekeyVault({ ...settings, recipients: [] }, { ...founder, confirm })).toEqual([
      await ownRecipient(founder),
    ]);
    await expect(openVault(settings, colleague).get('a')).rejects.toMatchObject({
      code: 'age-decryption-failed',
    });
    expect(await openVault(settings, founder).get('a')).toBeDefined();
  });

  it('never overwrites a file that it cannot read', async () => {
    const [me, settings] = [person(), project()];
    await openVault(settings, me).set('a', value);
    const before = readFileSync(settings.path);
    await expect(openVault(settings, person()).set('b', value)).rejects.toMatchObject({
      code: 'age-identity-missing',
    });
    expect(readFileSync(settings.path)).toEqual(before);
    expect(readdirSync(join(settings.path, '..'))).toEqual(['vault.age']);
  });

  it('takes the identity from the environment', async () => {
    const [me, settings] = [person(), project()];
    await openVault(settings, me).set('a', value);
    const named = [
      { K0SWAY_AGE_IDENTITY_FILE: me.identityFile },
      { K0SWAY_AGE_IDENTITY: readFileSync(me.identityFile, 'utf8') },
    ];
    for (const env of named) expect(await openVault(settings, { env }).get('a')).toBeDefined();
  });

  it('opens once the missing identity is there', async () => {
    const [me, settings] = [person(), project()];
    await openVault(settings, me).set('a', value);
    const identityFile = join(scratch(), 'key.txt');
    const vault = openVault(settings, { env: { K0SWAY_AGE_IDENTITY_FILE: identityFile } });
    await expect(vault.get('a')).rejects.toMatchObject({ code: 'age-identity-missing' });
    writeFileSync(identityFile, readFileSync(me.identityFile));
    expect(await vault.get('a')).toBeDefined();
  });

  it('does not quote a mistyped or misplaced private key', async () => {
    const key = 'AGE-SECRET-KEY-1QQQQQQQQQQQQQQQQ';
    const errors = [
      await ownRecipient({ env: { K0SWAY_AGE_IDENTITY: key } }).catch((error) => error),
      await openVault(project(key), person())
        .set('a', value)
        .catch((error) => error),
    ];
    expect(errors.map((error) => error.code)).toEqual(['age-identity-invalid', 'age-recipient-invalid']);
    expect(inspect(errors, { depth: 9 })).not.toMatch(/qqqq/i);
  });

  it.each([
    ['{"version":2}', 'vault-too-new'],
    ['{"version":1,"secrets":{"a":1}}', 'vault-invalid'],
    ['hunter2', 'vault-invalid'],
  ])('refuses the contents %s', async (contents, code) => {
    const [me, settings] = [person(), project()];
    const encrypted = await encryptStream([await ownRecipient(me)], Readable.from([Buffer.from(contents)]));
    writeFileSync(settings.path, await buffer(encrypted));
    await expect(openVault(settings, me).get('a')).rejects.toMatchObject({ code });
  });
});

describe('age streams', () => {
  it('fail on a truncated file', async () => {
    const me = person();
    const whole = await buffer(
      await encryptStream([await ownRecipient(me)], Readable.from([randomBytes(200_000)])),
    );
    const plain = await decryptStream(Readable.from([whole.subarray(0, -10)]), me);
    await expect(buffer(plain)).rejects.toMatchObject({ code: 'age-decryption-failed' });
  });

  it('close the source when they cannot start', async () => {
    const me = person();
    await ownRecipient(me);
    const starts = [
      (source: Readable) => encryptStream([], source),
      (source: Readable) => encryptStream(['age1mistyped'], source),
      (source: Readable) => decryptStream(source, person()),
      (source: Readable) => decryptStream(source, me),
    ];
    for (const start of starts) {
      const endless = new Readable({ read: () => endless.push('not an age file\n') });
      await expect(start(endless)).rejects.toMatchObject({ name: 'K0swayError' });
      expect(endless.destroyed).toBe(true);
    }
  });

  it('fail when the source does', async () => {
    const recipient = await ownRecipient(person());
    const source = createReadStream(join(scratch(), 'missing'));
    await expect(encryptStream([recipient], source).then(buffer)).rejects.toThrow('ENOENT');
  });
});

describe.skipIf(lacks('age'))('the age program', () => {
  it('reads our vault, and we read its edit', async () => {
    const [me, settings] = [person(), project()];
    const vault = openVault(settings, me);
    await vault.set('a', value);
    const contents = execFileSync('age', ['-d', '-i', me.identityFile, settings.path], { encoding: 'utf8' });
    expect(JSON.parse(contents).secrets).toEqual({ a: value.reveal() });

    execFileSync('age', ['-r', await ownRecipient(me), '-o', settings.path], {
      input: contents.replace('hunter2', 'edited'),
    });
    expect((await vault.get('a'))?.reveal()).toBe('edited\nü');
  });

  it('exchanges streams of several blocks', async () => {
    const identityFile = join(scratch(), 'key.txt');
    execFileSync('age-keygen', ['-o', identityFile], { stdio: 'ignore' });
    const recipient = await ownRecipient({ env: { K0SWAY_AGE_IDENTITY_FILE: identityFile } });
    const data = randomBytes(300_000);
    const ours = await buffer(await encryptStream([recipient], Readable.from([data])));
    expect(execFileSync('age', ['-d', '-i', identityFile], { input: ours }).equals(data)).toBe(true);
    const theirs = execFileSync('age', ['-r', recipient], { input: data });
    expect((await buffer(await decryptStream(Readable.from([theirs]), { identityFile }))).equals(data)).toBe(
      true,
    );
  });
});

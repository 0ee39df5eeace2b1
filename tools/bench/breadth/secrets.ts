import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import {
  decryptStream,
  encryptStream,
  openVault,
  ownRecipient,
  REDACTED,
  Redactor,
  rekeyVault,
  Sensitive,
  type VaultSettings,
} from '@k0sway/secrets';
import type { Case, Scratch } from './case.js';
import { discard, MIB, secretText, times, writeVaultCluster } from './inputs.js';

const CHUNK_BYTES = 64 * 1024;

function hiding(secretCount: number): Redactor {
  const redactor = new Redactor();
  for (const secret of times(secretCount, secretText)) redactor.add(secret);
  return redactor;
}

/** One line in a hundred holds a secret. */
function logOf(mebibytes: number): string {
  const line = (index: number): string =>
    `level=info msg="Reconciled" component=applier id=${index % 100 ? index : secretText(0)}`.padEnd(127);
  return times((mebibytes * MIB) / 128, line).join('\n');
}

function inChunks(bytes: Buffer): Readable {
  const chunk = (index: number): Buffer => bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES);
  return Readable.from(times(Math.ceil(bytes.length / CHUNK_BYTES), chunk), { objectMode: false });
}

function redactingText(secretCount: number, mebibytes: number): () => void {
  const [redactor, log] = [hiding(secretCount), logOf(mebibytes)];
  return () => assert.ok(redactor.text(log).includes(REDACTED));
}

function onVault(work: string, use: (settings: VaultSettings, scratch: Scratch) => Promise<unknown>): Case {
  return {
    work,
    input: [100, 'secrets'],
    async prepare(count, scratch) {
      await writeVaultCluster(count, scratch);
      return () => use({ type: 'age', path: join(scratch.dir, 'k0sway.vault.age'), recipients: [] }, scratch);
    },
  };
}

export const SECRETS: Case[] = [
  onVault('`Vault.get`', async (settings, scratch) =>
    assert.ok(await openVault(settings, scratch).get('key-1')),
  ),
  onVault('`Vault.set`', (settings, scratch) =>
    openVault(settings, scratch).set('key', new Sensitive(randomUUID())),
  ),
  onVault('`rekeyVault`', rekeyVault),
  { work: '`Redactor.add`', input: [200, 'secrets'], prepare: async (count) => () => hiding(count) },
  {
    work: '`Redactor.text`, 1 MiB',
    input: [200, 'secrets'],
    prepare: async (count) => redactingText(count, 1),
  },
  { work: '`Redactor.text`', input: [1, 'MiB'], prepare: async (mebibytes) => redactingText(20, mebibytes) },
  {
    work: '`Redactor.stream`',
    input: [1, 'MiB'],
    async prepare(mebibytes) {
      const [redactor, log] = [hiding(20), Buffer.from(logOf(mebibytes))];
      return () => pipeline(inChunks(log), redactor.stream(), discard());
    },
  },
  {
    work: '`Redactor.value`',
    input: [2000, 'objects'],
    async prepare(count) {
      const redactor = hiding(20);
      const data = times(count, (index) => ({
        id: index,
        title: 'Install k0s',
        values: [secretText(index)],
      }));
      return () => assert.equal(redactor.value(data)[0]?.values[0], REDACTED);
    },
  },
  {
    work: '`encryptStream`',
    input: [4, 'MiB'],
    async prepare(mebibytes, scratch) {
      const [recipient, plain] = [await ownRecipient(scratch), Buffer.alloc(mebibytes * MIB)];
      return async () => pipeline(await encryptStream([recipient], inChunks(plain)), discard());
    },
  },
  {
    work: '`decryptStream`',
    input: [4, 'MiB'],
    async prepare(mebibytes, scratch) {
      const plain = inChunks(Buffer.alloc(mebibytes * MIB));
      const encrypted = await buffer(await encryptStream([await ownRecipient(scratch)], plain));
      return async () => pipeline(await decryptStream(inChunks(encrypted), scratch), discard());
    },
  },
];

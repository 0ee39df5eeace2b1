import { Readable } from 'node:stream';
import type { Encrypter } from 'age-encryption';
import { K0swayError, messageOf } from '../error.js';
import { type IdentityOptions, readIdentities } from './identity.js';

type Bytes = ReadableStream<Uint8Array>;

/** Encrypts in age's binary format, in constant memory. */
export function encryptStream(recipients: readonly string[], source: Readable): Promise<Readable> {
  return takeOver(source, async (input) => {
    const encrypter = await encrypterFor(recipients);
    return Readable.fromWeb(await encrypter.encrypt(input));
  });
}

/** Rejects when no identity fits. Damage further on fails the returned stream. */
export function decryptStream(source: Readable, options: IdentityOptions = {}): Promise<Readable> {
  return takeOver(source, async (input) => {
    const age = await import('age-encryption');
    const decrypter = new age.Decrypter();
    for (const identity of await readIdentities(options)) decrypter.addIdentity(identity);
    const plain = await decrypter.decrypt(input).catch(failDecryption);
    return Readable.from(chunksOf(plain), { objectMode: false });
  });
}

/** Listens for the source's errors from the start, and closes it when no stream comes of it. */
async function takeOver(source: Readable, convert: (input: Bytes) => Promise<Readable>): Promise<Readable> {
  try {
    return await convert(Readable.toWeb(source) as Bytes);
  } catch (error) {
    source.destroy();
    throw error;
  }
}

async function encrypterFor(recipients: readonly string[]): Promise<Encrypter> {
  if (recipients.length === 0) {
    throw new K0swayError('age-recipient-invalid', 'Encryption needs a recipient.', { kind: 'usage' });
  }
  const age = await import('age-encryption');
  const encrypter = new age.Encrypter();
  for (const [index, recipient] of recipients.entries()) {
    try {
      encrypter.addRecipient(recipient);
    } catch {
      // Not quoted, for it may be a private key given by mistake.
      throw new K0swayError('age-recipient-invalid', `Recipient ${index + 1} is not an age public key.`, {
        kind: 'usage',
        hint: 'A recipient starts with age1; `k0sway vault recipient` prints yours.',
      });
    }
  }
  return encrypter;
}

async function* chunksOf(plain: Bytes): AsyncGenerator<Uint8Array> {
  try {
    yield* plain;
  } catch (error) {
    failDecryption(error);
  }
}

function failDecryption(cause: unknown): never {
  throw new K0swayError('age-decryption-failed', `Cannot decrypt: ${messageOf(cause)}.`, {
    cause,
    hint: 'The file is damaged, or was not encrypted for you. `k0sway vault recipient` prints your public key.',
  });
}

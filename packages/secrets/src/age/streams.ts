import { Readable } from 'node:stream';
import { K0swayError, messageOf } from '../error.js';
import { type IdentityOptions, readIdentities } from './identity.js';

/** Encrypts in age's binary format, in constant memory. */
export async function encryptStream(recipients: readonly string[], source: Readable): Promise<Readable> {
  if (recipients.length === 0) {
    throw new K0swayError('age-recipient-invalid', 'Encryption needs a recipient.', { kind: 'usage' });
  }
  const input = Readable.toWeb(source) as ReadableStream<Uint8Array>;
  const { Encrypter } = await import('age-encryption');
  const encrypter = new Encrypter();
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
  return Readable.fromWeb(await encrypter.encrypt(input));
}

/** Rejects when no identity fits. Damage further on fails the returned stream. */
export async function decryptStream(source: Readable, options: IdentityOptions = {}): Promise<Readable> {
  const input = Readable.toWeb(source) as ReadableStream<Uint8Array>;
  const { Decrypter } = await import('age-encryption');
  const decrypter = new Decrypter();
  for (const identity of await readIdentities(options)) decrypter.addIdentity(identity);
  const plain = await decrypter.decrypt(input).catch(failDecryption);
  return Readable.from(chunksOf(plain), { objectMode: false });
}

async function* chunksOf(plain: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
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

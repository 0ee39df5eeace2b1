import { join } from 'node:path';
import { K0swayError } from '../error.js';
import { homeOf, readIfPresent, updatePrivateFile } from '../files.js';
import type { VaultOptions } from '../vault.js';

export interface IdentityOptions extends VaultOptions {
  /** A file as `age-keygen` writes it. It overrides the environment. */
  identityFile?: string;
}

type Identities = [string, ...string[]];

function defaultPath(env: NodeJS.ProcessEnv): string {
  return join(env.XDG_CONFIG_HOME || join(homeOf(env), '.config'), 'k0sway', 'age-identity.txt');
}

export async function readIdentities({
  identityFile,
  env = process.env,
}: IdentityOptions): Promise<Identities> {
  if (!identityFile && env.K0SWAY_AGE_IDENTITY) return parse(env.K0SWAY_AGE_IDENTITY, 'K0SWAY_AGE_IDENTITY');
  const path = identityFile || env.K0SWAY_AGE_IDENTITY_FILE || defaultPath(env);
  const contents = await readIfPresent(path);
  if (contents) return parse(contents.toString(), path);
  throw new K0swayError('age-identity-missing', `There is no age identity at ${path}.`, {
    hint: 'Name yours with K0SWAY_AGE_IDENTITY_FILE, or run `k0sway vault recipient` and have a colleague add you.',
  });
}

/** The caller's public key. Makes an identity first, unless there is one or the environment names one. */
export async function ownRecipient({ env = process.env }: VaultOptions = {}): Promise<string> {
  const age = await import('age-encryption');
  const path = defaultPath(env);
  if (!env.K0SWAY_AGE_IDENTITY && !env.K0SWAY_AGE_IDENTITY_FILE && !(await readIfPresent(path))) {
    const identity = await age.generateX25519Identity();
    const text = `# public key: ${await age.identityToRecipient(identity)}\n${identity}\n`;
    await updatePrivateFile(path, (madeMeanwhile) => madeMeanwhile ?? text);
  }
  const [identity] = await readIdentities({ env });
  return age.identityToRecipient(identity);
}

async function parse(text: string, source: string): Promise<Identities> {
  const { Decrypter } = await import('age-encryption');
  const invalid = new K0swayError('age-identity-invalid', `${source} is not a valid age identity.`, {
    kind: 'usage',
    hint: 'Use the AGE-SECRET-KEY-1… line that age-keygen writes. SSH keys and plugins are not supported.',
  });
  const [first, ...rest] = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('#'));
  if (!first) throw invalid;
  try {
    for (const identity of [first, ...rest]) new Decrypter().addIdentity(identity);
  } catch {
    // The library's own error quotes the key.
    throw invalid;
  }
  return [first, ...rest];
}

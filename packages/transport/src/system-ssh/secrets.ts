import type { Sensitive } from '@k0sway/secrets';
import { quote } from 'shlex';
import type { Context } from '../ssh/context.js';
import type { Identities } from '../ssh/identities.js';
import type { Route } from '../ssh/router.js';
import { pathWord } from '../ssh/settings.js';
import type { Scratch } from '../support/scratch.js';

interface SecretOptions {
  options: Record<string, string>;
  env?: NodeJS.ProcessEnv;
}

/** Hands ssh an inline key, a password and a passphrase through files of the private scratch folder. */
export async function secretOptions({ target, identities }: Route, context: Context): Promise<SecretOptions> {
  if (target.scan) return { options: {} };
  const { scratch } = context;
  const given = target.connection.type === 'ssh' ? target.connection : undefined;
  const options: Record<string, string> = {};
  if (given?.privateKey)
    options.IdentityFile = pathWord(scratch.write(`${given.privateKey.reveal().trim()}\n`));

  const password = given?.password;
  const passphrase = given?.passphrase ?? (await askIfLocked(identities, context));
  if (!password && !passphrase) return { options };
  return {
    options: {
      ...options,
      BatchMode: 'no',
      NumberOfPasswordPrompts: '1',
      ...(!password && { PasswordAuthentication: 'no', KbdInteractiveAuthentication: 'no' }),
    },
    env: { SSH_ASKPASS: writeAskpass(scratch, passphrase, password), SSH_ASKPASS_REQUIRE: 'force' },
  };
}

async function askIfLocked(
  { named: [first], inAgent }: Identities,
  context: Context,
): Promise<Sensitive | undefined> {
  if (!first?.path || !first.encrypted || inAgent.includes(first.publicKey ?? '')) return undefined;
  return context.passphrase(first.path);
}

/** A program that answers ssh's prompts. Returns its path. */
function writeAskpass(scratch: Scratch, passphrase?: Sensitive, password?: Sensitive): string {
  const answer = (secret?: Sensitive): string =>
    secret ? `cat ${quote(scratch.write(secret.reveal()))}` : 'exit 1';
  const script = `#!/bin/sh\ncase $1 in *passphrase*) ${answer(passphrase)};; *) ${answer(password)};; esac\n`;
  return scratch.write(script, 0o700);
}

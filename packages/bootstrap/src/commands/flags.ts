import { durationFlag, Flags, usageError } from '@k0sway/plugin-kit';

export const mirrorFlag = Flags.string({
  helpValue: 'URL',
  summary: "Stands in for the base URL of k0s's releases.",
  parse: (text) =>
    /^https?:\/\/[!-~]+$/.test(text) && URL.canParse(text)
      ? Promise.resolve(text)
      : Promise.reject(usageError('--mirror must be an http or https URL.')),
});

/** In a script, an empty flag is an unset variable. Read as absent, `--cluster` would found a new cluster. */
function nonEmpty(flag: string): (text: string) => Promise<string> {
  return (text) => (text ? Promise.resolve(text) : Promise.reject(usageError(`${flag} must not be empty.`)));
}

export const renderFlags = {
  config: Flags.string({
    char: 'c',
    multiple: true,
    multipleNonGreedy: true,
    required: true,
    helpValue: 'PATH',
    summary: 'A file, folder or glob, or - for standard input.',
  }),
  name: Flags.string({
    multiple: true,
    multipleNonGreedy: true,
    summary: 'Only the config or template of this name.',
  }),
  count: Flags.integer({ helpValue: 'N', summary: 'Stamp this many configs out of each template.' }),
  format: Flags.option({
    options: ['cloud-config', 'secret'] as const,
    default: 'cloud-config' as const,
    summary: 'User data, or the bootstrap Secret and the config with its status.',
  })(),
  out: Flags.string({
    char: 'o',
    parse: nonEmpty('--out'),
    helpValue: 'PATH',
    summary: 'A file, a folder for several, or - to print. Default: the current folder.',
  }),
  vault: Flags.string({
    helpValue: 'KEY',
    exclusive: ['out'],
    parse: nonEmpty('--vault'),
    summary: "Store it in the cluster file's vault.",
  }),
  'join-token-file': Flags.string({ helpValue: 'PATH', summary: 'The output of `k0s token create`.' }),
  cluster: Flags.string({
    helpValue: 'PATH',
    parse: nonEmpty('--cluster'),
    summary: 'A cluster file. Its cluster gives the token, the CA and the defaults.',
  }),
  'token-expiry': durationFlag({
    dependsOn: ['cluster'],
    exclusive: ['join-token-file'],
    summary: 'How long the new token lasts. Default: 1h.',
  }),
  'k0s-version': Flags.string({ helpValue: 'VERSION', summary: 'For configs that state none.' }),
  sha256: Flags.string({
    multiple: true,
    multipleNonGreedy: true,
    helpValue: '[ARCH=]DIGEST',
    summary: "The k0s binary's. Default: from the release's list.",
  }),
  mirror: mirrorFlag,
};

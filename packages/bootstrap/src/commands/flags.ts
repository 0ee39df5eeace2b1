import { Flags, usageError } from '@k0sway/plugin-kit';

export const mirrorFlag = Flags.string({
  helpValue: 'URL',
  summary: "Stands in for the base URL of k0s's releases.",
  parse: (text) =>
    /^https?:\/\/[!-~]+$/.test(text) && URL.canParse(text)
      ? Promise.resolve(text)
      : Promise.reject(usageError('--mirror must be an http or https URL.')),
});

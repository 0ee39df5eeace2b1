import { Flags } from '@oclif/core';

/** Milliseconds from Go's notation, such as `1h30m`. A bare number counts seconds. */
export const durationFlag = Flags.custom<number>({
  helpValue: 'DURATION',
  async parse(text) {
    const { parseDuration } = await import('@k0sway/config');
    const ms = parseDuration(/^\d+$/.test(text) ? `${text}s` : text);
    if (ms === undefined) throw new Error(`"${text}" is not a duration such as 90s, 10m or 1h30m.`);
    return Math.ceil(ms);
  },
});

export const globalFlags = {
  debug: Flags.boolean({
    char: 'd',
    aliases: ['trace'],
    summary: 'Log what is done, with secrets hidden.',
    helpGroup: 'GLOBAL',
  }),
  timeout: durationFlag({
    summary: 'Give up after this long, such as 10m. 0 is no limit.',
    helpGroup: 'GLOBAL',
  }),
  yes: Flags.boolean({ char: 'y', summary: 'Go ahead without asking.', helpGroup: 'GLOBAL' }),
};

export const configFlag = Flags.string({
  char: 'c',
  multiple: true,
  multipleNonGreedy: true,
  helpValue: 'PATH',
  summary: 'A file, folder or glob, or - for standard input. Default: k0sway.yaml, then k0sctl.yaml.',
});

export const hostFlag = Flags.string({
  multiple: true,
  multipleNonGreedy: true,
  helpValue: 'NAME',
  summary: 'Only this host, by name or address[:port].',
});

import { Flags } from '@oclif/core';

const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const DURATION_PART = /(\d+(?:\.\d+)?)(ms|s|m|h)/gy;

/** Milliseconds from Go's notation, such as `1h30m`. A bare number counts seconds. */
export function parseDuration(text: string): number {
  const parts = [...(/^\d+$/.test(text) ? `${text}s` : text).matchAll(DURATION_PART)];
  if (parts.length === 0 || parts.map(([part]) => part).join('').length < text.length) {
    throw new Error(`"${text}" is not a duration such as 90s, 10m or 1h30m.`);
  }
  return Math.ceil(
    parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0),
  );
}

export const durationFlag = Flags.custom<number>({
  helpValue: 'DURATION',
  parse: (text) => Promise.resolve(parseDuration(text)),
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

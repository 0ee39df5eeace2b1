/** `*` and `?` are the only wildcards. */
export function matchesPattern(pattern: string, text: string): boolean {
  const source = pattern
    .replace(/[\\^$.+()[\]{}|]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`, 's').test(text);
}

/** OpenSSH's rule for a list: one pattern matches, and none that starts with `!` does. */
export function matchesHost(patterns: readonly string[], host: string): boolean {
  const matching = patterns.filter((pattern) =>
    matchesPattern(pattern.replace(/^!/, '').toLowerCase(), host.toLowerCase()),
  );
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}

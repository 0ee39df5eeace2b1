/** `*` and `?` are the only wildcards. */
export function matchesPattern(pattern: string, text: string): boolean {
  if (!/[*?]/.test(pattern)) return pattern === text;
  const source = pattern
    .replace(/[\\^$.+()[\]{}|]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`, 's').test(text);
}

/** OpenSSH's rule for a list: one pattern matches, and none that starts with `!` does. */
export function matchesList(patterns: readonly string[], text: string): boolean {
  const matching = patterns.filter((pattern) => matchesPattern(pattern.replace(/^!/, ''), text));
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}

/** For `Match` and known_hosts, which ignore case. A `Host` line does not. */
export function matchesHost(patterns: readonly string[], host: string): boolean {
  return matchesList(
    patterns.map((pattern) => pattern.toLowerCase()),
    host.toLowerCase(),
  );
}

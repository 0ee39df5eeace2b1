const TERM = /(!?)([\w./-]+)(?:(!=|==?)([^,]*)| +(in|notin) *\(([^)]*)\))?/g;

/** Understands `a`, `!a`, `a=b`, `a!=b`, `a in (b,c)` and `a notin (b,c)`, joined by commas. */
export function matchesSelector(selector: string, valueOf: (key: string) => string | undefined): boolean {
  return [...selector.matchAll(TERM)].every(([, not, key = '', comparison, value, membership, values]) => {
    const actual = valueOf(key);
    const operator = comparison ?? membership;
    if (!operator) return not ? actual === undefined : actual !== undefined;
    const isListed = (value ?? values ?? '').split(',').some((one) => one.trim() === actual);
    return operator === '!=' || operator === 'notin' ? !isListed : isListed;
  });
}

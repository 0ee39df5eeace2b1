/** A map that makes each value on first use. */
export class Cache<V> extends Map<string, V> {
  obtain(key: string, make: () => V): V {
    if (!this.has(key)) this.set(key, make());
    return this.get(key) as V;
  }
}

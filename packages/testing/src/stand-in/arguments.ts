const SHORT_NAMES: Readonly<Record<string, string>> = {
  A: 'all-namespaces',
  c: 'config',
  d: 'debug',
  e: 'env',
  f: 'filename',
  l: 'selector',
  n: 'namespace',
  o: 'output',
  p: 'patch',
  v: 'verbose',
};

const SWITCHES = new Set(
  `all-namespaces debug delete-emptydir-data disable-eviction enable-cloud-provider enable-dynamic-config
  enable-k0s-cloud-provider enable-metrics-scraper enable-worker force ignore-daemonsets ignore-not-found
  ignore-pre-flight-checks json no-taints single start verbose wait`.split(/\s+/),
);

const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** A command line, read as Go's flag library reads k0s's and kubectl's. */
export class Arguments {
  readonly words: string[] = [];
  readonly flags = new Map<string, string[]>();

  constructor(argv: readonly string[]) {
    const rest = [...argv];
    for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
      const [, given, attached] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
      if (given === undefined) {
        this.words.push(word);
        continue;
      }
      const name = SHORT_NAMES[given] ?? given;
      const value = attached ?? (SWITCHES.has(name) ? 'true' : rest.shift());
      if (value === undefined) throw new Error(`flag needs an argument: ${word}`);
      this.flags.set(name, [...(this.flags.get(name) ?? []), value]);
    }
  }

  get dataDir(): string {
    return this.value('data-dir') ?? '/var/lib/k0s';
  }

  get kubeletRootDir(): string {
    return this.value('kubelet-root-dir') ?? `${this.dataDir}/kubelet`;
  }

  value(name: string): string | undefined {
    return this.flags.get(name)?.at(-1);
  }

  isOn(name: string): boolean {
    return this.value(name) === 'true';
  }

  /** The values of a flag that repeats or takes commas. */
  list(name: string): string[] {
    return (this.flags.get(name) ?? []).flatMap((value) => value.split(',')).filter(Boolean);
  }

  /** 0 when the flag is absent. */
  durationMs(name: string): number {
    const parts = [...(this.value(name) ?? '').matchAll(/([\d.]+)(ms|s|m|h)?/g)];
    return parts.reduce((sum, [, count, unit = 's']) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
  }
}

import type { Cluster, Options } from '@k0sway/config';
import type { PlanOptions } from '@k0sway/engine';
import { durationFlag, Flags, hostFlag } from '@k0sway/plugin-kit';
import type { Interfaces } from '@oclif/core';

type Parsed<T> = Partial<Interfaces.InferredFlags<T>>;

export const listFlag = Flags.custom({ multiple: true, multipleNonGreedy: true });

export const urlFlag = Flags.custom<string>({
  helpValue: 'URL',
  parse: (text) =>
    /^https?:\/\/\S+$/.test(text) && URL.canParse(text)
      ? Promise.resolve(text)
      : Promise.reject(new Error('Give a full URL, such as https://k8s.example.com:6443.')),
});

const taintFlag = Flags.custom<Options['evictTaint']>({
  helpValue: 'KEY=VALUE:EFFECT',
  parse(text) {
    const [, key, value = '', effect] =
      /^(\w[\w./-]*)=([\w.-]*):(NoExecute|NoSchedule|PreferNoSchedule)$/.exec(text) ?? [];
    if (!key)
      return Promise.reject(new Error('Write key=value:NoExecute, :NoSchedule or :PreferNoSchedule.'));
    return Promise.resolve({ key, value, effect, controllerWorkers: false } as Options['evictTaint']);
  },
});

export const selectionFlags = {
  host: hostFlag,
  pool: Flags.string({ helpValue: 'NAME', summary: 'Only the hosts of this pool.' }),
  tag: Flags.string({ helpValue: 'TAG', summary: 'Only the hosts with this discovery tag.' }),
};

export const surveyFlags = {
  ...selectionFlags,
  'skip-unreachable': Flags.boolean({
    summary: 'Go on without workers that do not answer, and dead hosts that are to be removed.',
  }),
};

export const rollFlags = {
  ...surveyFlags,
  'ignore-window': Flags.boolean({ summary: 'Go ahead outside the maintenance window.' }),
};

export const planFlags = {
  ...rollFlags,
  'confirm-role-change': listFlag({ helpValue: 'HOST', summary: "Allow this host's role to change." }),
  'renamed-from': listFlag({
    helpValue: 'NAME',
    summary: 'The file has renamed the cluster, or the host, that had this name.',
  }),
  'disable-downgrade-check': Flags.boolean({ summary: 'Allow a lower patch of the same minor version.' }),
};

export function planOptions(flags: Parsed<typeof planFlags>): PlanOptions {
  return {
    skipUnreachable: flags['skip-unreachable'],
    ignoreWindow: flags['ignore-window'],
    confirmRoleChange: flags['confirm-role-change'],
    renamedFrom: flags['renamed-from'],
    allowDowngrade: flags['disable-downgrade-check'],
  };
}

export const dryRunFlag = Flags.boolean({ env: 'DRY_RUN', summary: 'Show the plan, and change nothing.' });

export const concurrencyFlags = {
  concurrency: Flags.integer({ min: 0, helpValue: 'N', summary: 'Hosts to work on at once. 0 is no limit.' }),
  // k0sctl has deprecated these two. Our waits are watches, with their limits in the file.
  'default-timeout': Flags.string({ hidden: true, deprecated: { message: 'It has no effect.' } }),
  'retry-interval': Flags.string({ hidden: true, deprecated: { message: 'It has no effect.' } }),
};

export const tuningFlags = {
  ...concurrencyFlags,
  'concurrent-uploads': Flags.integer({ min: 0, helpValue: 'N', summary: 'Uploads at once. 0 is no limit.' }),
  'no-wait': Flags.boolean({ summary: 'Do not wait for the cluster to be ready.' }),
  'wait-timeout': durationFlag({ summary: 'How long to wait for readiness before exiting with 3.' }),
  'no-drain': Flags.boolean({ summary: 'Do not drain nodes.' }),
  'evict-taint': taintFlag({ summary: 'Taint each node before it is drained.' }),
};

/** The cluster, with the flags in place of the file's options. */
export function tuned(cluster: Cluster, flags: Parsed<typeof tuningFlags>): Cluster {
  const { wait, drain, concurrency, evictTaint } = cluster.options;
  const limit = (given: number | undefined, stated: number): number =>
    given === 0 ? Number.MAX_SAFE_INTEGER : (given ?? stated);
  const taint = flags['evict-taint'];
  const options: Options = {
    ...cluster.options,
    wait: { enabled: wait.enabled && !flags['no-wait'], timeoutMs: flags['wait-timeout'] ?? wait.timeoutMs },
    drain: { ...drain, enabled: drain.enabled && !flags['no-drain'] },
    concurrency: {
      limit: limit(flags.concurrency, concurrency.limit),
      uploads: limit(flags['concurrent-uploads'], concurrency.uploads),
    },
    evictTaint: taint ? { ...taint, controllerWorkers: evictTaint?.controllerWorkers ?? false } : evictTaint,
  };
  return { ...cluster, options };
}

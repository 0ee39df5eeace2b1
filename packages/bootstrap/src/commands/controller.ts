import { durationFlag, Flags, K0swayCommand, usageError } from '@k0sway/plugin-kit';
import type { ControllerEvent } from '../controller/options.js';
import { mirrorFlag } from './flags.js';

const SHORTEST_MS = 2000;

export class BootstrapController extends K0swayCommand<typeof BootstrapController> {
  static override summary = 'Run the Cluster API bootstrap provider.';
  static override description =
    'It turns each K0sControllerConfig and K0sWorkerConfig that a Machine owns into a bootstrap Secret, until it is stopped.';
  static override examples = ['k0sway bootstrap controller --kubeconfig management.yaml'];
  static override flags = {
    kubeconfig: Flags.string({
      helpValue: 'PATH',
      summary: "The management cluster's. Default: as kubectl finds it, else the pod's account.",
    }),
    namespace: Flags.string({ char: 'n', helpValue: 'NAME', summary: 'Watch only this namespace.' }),
    'lease-namespace': Flags.string({
      helpValue: 'NAME',
      summary: "Where replicas elect their leader. Default: the kubeconfig's namespace, or the pod's.",
    }),
    'lease-duration': durationFlag({ summary: 'How long a killed leader is waited for. Default: 15s.' }),
    'token-expiry': durationFlag({ summary: 'How far ahead join tokens are kept valid. Default: 1h.' }),
    'health-address': Flags.string({ helpValue: 'HOST:PORT', summary: 'Serve /healthz and /readyz here.' }),
    mirror: mirrorFlag,
  };

  async run(): Promise<{ stopped: true }> {
    const { flags } = this;
    for (const name of ['lease-duration', 'token-expiry'] as const) {
      if ((flags[name] ?? SHORTEST_MS) < SHORTEST_MS) throw usageError(`--${name} must be at least 2s.`);
    }
    const health = flags['health-address'] === undefined ? undefined : addressOf(flags['health-address']);
    const { runController } = await import('../controller/index.js');
    await runController({
      kubeconfig: flags.kubeconfig,
      namespace: flags.namespace,
      leaseNamespace: flags['lease-namespace'],
      leaseDurationMs: flags['lease-duration'],
      tokenLifetimeMs: flags['token-expiry'],
      mirror: flags.mirror,
      health,
      signal: this.signal,
      onEvent: (event) => this.output.note(`${new Date().toISOString()} ${describe(event)}`),
    });
    return { stopped: true };
  }
}

/** With no host, as in `:8081`, every address is served. */
function addressOf(text: string): { host: string; port: number } {
  const [, host, port] = /^\[?(.*?)\]?:(\d+)$/.exec(text) ?? [];
  if (host === undefined || Number(port) > 65_535)
    throw usageError('--health-address must be HOST:PORT or :PORT.');
  return { host, port: Number(port) };
}

function describe(event: ControllerEvent): string {
  switch (event.type) {
    case 'started':
      return `Waiting for the lease.${event.healthPort ? ` Health is served on port ${event.healthPort}.` : ''}`;
    case 'leading':
      return 'Leading.';
    case 'ready':
      return `${event.subject} is ready.`;
    case 'waiting':
      return `${event.subject} waits: ${event.message}`;
    case 'problem':
      return `${event.subject} failed: ${event.message}`;
  }
}

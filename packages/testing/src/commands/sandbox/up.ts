import { Flags, K0swayCommand } from '@k0sway/plugin-kit';
import { quote } from 'shlex';
import type { SandboxHost } from '../../index.js';
import { dirFlag } from './flags.js';

export class SandboxUp extends K0swayCommand<typeof SandboxUp> {
  static override summary = 'Start bare container hosts, and write a cluster file for them.';
  static override description = 'Run again, it keeps the hosts and their ports, and rewrites the file.';
  static override examples = [
    'k0sway sandbox up --controllers 3 --workers 2',
    'k0sway sandbox up --dir lab --k0s v1.34.3+k0s.0 --latency 50',
    'k0sway sandbox up --k0s ./k0s --image-bundle ./k0s-airgap-bundle.tar',
  ];
  static override flags = {
    dir: dirFlag,
    controllers: Flags.integer({ default: 1, helpValue: 'N', summary: 'How many controllers.' }),
    workers: Flags.integer({ default: 2, helpValue: 'N', summary: 'How many workers.' }),
    k0s: Flags.string({
      default: 'stand-in',
      helpValue: 'stand-in[@VERSION]|VERSION|PATH',
      summary: 'The k0s that the file names: an imitation, a release or a local binary.',
    }),
    'image-bundle': Flags.string({
      multiple: true,
      helpValue: 'PATH',
      summary: "An archive of k0s's images for the hosts, so that every default component runs.",
    }),
    latency: Flags.integer({ default: 0, helpValue: 'MS', summary: 'Add this to each SSH round trip.' }),
    init: Flags.option({ options: ['systemd', 'openrc'] as const })({
      default: 'systemd',
      summary: "The hosts' init system.",
    }),
  };

  async run(): Promise<{ clusterFile: string; standIn: boolean; hosts: readonly SandboxHost[] }> {
    const { startSandbox } = await import('../../index.js');
    const { dir, controllers, workers, k0s, latency: latencyMs, init } = this.flags;
    const { clusterFile, hosts } = await startSandbox({
      dir,
      controllers,
      workers,
      k0s,
      imageBundles: this.flags['image-bundle'],
      latencyMs,
      init,
      keep: true,
      signal: this.signal,
      onProgress: (message) => this.output.note(message),
    });
    const standIn = /^stand-in(@|$)/.test(k0s);
    this.output.print([
      {
        head: ['host', 'ssh', 'private address'],
        rows: hosts.map(({ name, port, address }) => [name, `127.0.0.1:${port}`, address]),
      },
      '',
      `Wrote ${clusterFile}${standIn ? ', which names the stand-in, not real k0s' : ''}.`,
      `Remove it all with: k0sway sandbox down --dir ${quote(dir)}`,
    ]);
    return { clusterFile, standIn, hosts };
  }
}

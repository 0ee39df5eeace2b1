import { Args, EngineCommand, Flags } from '@k0sway/plugin-kit';
import type { TrustedHostKey } from '@k0sway/transport';

export class Trust extends EngineCommand<typeof Trust> {
  static override summary = "Accept a host's new SSH key.";
  static override description =
    "Read the fingerprint on the host's console, with `ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub`. The key is recorded only if the host presents that one.";
  static override examples = ['k0sway trust worker-1 --fingerprint SHA256:…'];
  static override args = {
    host: Args.string({
      required: true,
      ignoreStdin: true,
      description: 'The host, by name or address[:port].',
    }),
  };
  static override flags = {
    fingerprint: Flags.string({
      required: true,
      helpValue: 'SHA256:…',
      summary: "The new key's fingerprint.",
    }),
  };

  async run(): Promise<TrustedHostKey> {
    const { hosts } = await this.loadCluster();
    const { trustHostKey } = await import('@k0sway/transport');
    const trusted = await this.operate(({ hostNamed }, { signal }) =>
      trustHostKey(hostNamed(hosts, this.args.host).connection, this.flags.fingerprint, { signal }),
    );
    this.output.print(`Recorded the key of ${trusted.address} in ${trusted.file}: ${trusted.fingerprint}`);
    return trusted;
  }
}

import { Args, Flags, K0swayCommand, readInput } from '@k0sway/plugin-kit';

export class Init extends K0swayCommand<typeof Init> {
  static override summary = 'Print a new cluster file.';
  static override examples = [
    'k0sway init ops@203.0.113.10 ops@203.0.113.21 > k0sway.yaml',
    'k0sway init --controller-count 3 < addresses.txt > k0sway.yaml',
  ];
  static override strict = false;
  static override args = {
    host: Args.string({
      description: '[user@]address[:port], controllers first. With none, they are read from standard input.',
      ignoreStdin: true,
    }),
  };
  static override flags = {
    'cluster-name': Flags.string({ char: 'n', helpValue: 'NAME', summary: "The cluster's name." }),
    'controller-count': Flags.integer({
      char: 'C',
      min: 1,
      default: 1,
      helpValue: 'N',
      summary: 'How many hosts are controllers.',
    }),
    user: Flags.string({ char: 'u', helpValue: 'NAME', summary: 'The login for hosts that name none.' }),
    'key-path': Flags.string({ char: 'i', helpValue: 'PATH', summary: 'The SSH private key.' }),
    k0s: Flags.boolean({ summary: "Include k0s's own configuration." }),
  };

  async run(): Promise<{ text: string }> {
    const { starterFile } = await import('@k0sway/config');
    const { flags, operands } = this;
    const piped = operands.length === 0 && !process.stdin.isTTY;
    const text = starterFile({
      addresses: piped ? (await readInput(process.stdin, this.signal)).split('\n') : operands,
      name: flags['cluster-name'],
      controllerCount: flags['controller-count'],
      user: flags.user,
      keyPath: flags['key-path'],
      withK0sConfig: flags.k0s,
    });
    this.output.print(text.trimEnd());
    return { text };
  }
}

import type { IssuedToken } from '@k0sway/engine';
import { durationFlag, EngineCommand, Flags, hostFlag, usageError } from '@k0sway/plugin-kit';
import { checkOutput, type OutputKind, saveOutput } from '@k0sway/secrets';
import { resolve } from 'node:path';
import { printsSecret } from '../../secret-destination.js';

const JOIN_TOKEN: OutputKind = { name: 'a join token', matches: (text) => /^H4sI[\w+/=\s]+$/.test(text) };

export class TokenCreate extends EngineCommand<typeof TokenCreate> {
  static override summary = 'Make a join token for a host that k0sway does not manage.';
  static override description = "A controller's token yields the cluster's CA key.";
  static override examples = [
    'k0sway token create --out worker.token',
    'k0sway token create --expiry 10m --out -',
  ];
  static override flags = {
    out: Flags.string({
      char: 'o',
      required: true,
      helpValue: 'FILE',
      summary: 'Write it here with mode 0600, or - to print it.',
    }),
    role: Flags.option({
      options: ['worker', 'controller'] as const,
      default: 'worker' as const,
      summary: 'What it joins as.',
    })(),
    expiry: durationFlag({ summary: 'How long it lasts. Default: 1h.' }),
    host: hostFlag,
  };

  async run(): Promise<Omit<IssuedToken, 'token'> & { path?: string }> {
    const { out, role, expiry: lifetimeMs } = this.flags;
    if (lifetimeMs === 0) throw usageError('--expiry must be more than 0.');
    const path = printsSecret(out, this.output) ? undefined : resolve(out);
    if (path) await checkOutput(path, JOIN_TOKEN);
    const cluster = await this.loadCluster();
    const { token, ...issued } = await this.operate((engine, options) =>
      engine.createToken(cluster, { ...options, role, lifetimeMs }),
    );
    const text = `${token.reveal()}\n`;
    if (path) await saveOutput(path, text, JOIN_TOKEN);
    else this.output.reveal(text);
    this.output.note(`The ${role} token ${issued.id} expires at ${issued.expiresAt}.`);
    return { ...issued, path };
  }
}

import { readFile } from 'node:fs/promises';
import type { Cluster } from '@k0sway/config';
import { durationFlag, Flags, K0swayCommand, usageError } from '@k0sway/plugin-kit';
import { messageOf, openVault, Sensitive } from '@k0sway/secrets';
import type { RenderOptions } from '../render/render.js';
import { mirrorFlag } from './flags.js';
import { checkFolder, documentsOf, type Saved, saveToFiles, saveToVault } from './outputs.js';

interface Result {
  saved: Saved[];
  tokens: { id: string; role: string; expiresAt: string }[];
}

export class BootstrapRender extends K0swayCommand<typeof BootstrapRender> {
  static override summary = 'Turn Cluster API bootstrap configs into cloud-init user data.';
  static override description =
    'The data holds secrets. It goes to a file of mode 0600, or to the vault, unless you ask for `--out -`. A controller with no join token founds a cluster.';
  static override examples = [
    'k0sway bootstrap render -c worker.yaml --join-token-file token --out user-data',
    'k0sway bootstrap render -c template.yaml --count 3 --cluster k0sway.yaml --out workers',
  ];
  static override flags = {
    config: Flags.string({
      char: 'c',
      multiple: true,
      multipleNonGreedy: true,
      required: true,
      helpValue: 'PATH',
      summary: 'A file, folder or glob, or - for standard input.',
    }),
    name: Flags.string({
      multiple: true,
      multipleNonGreedy: true,
      summary: 'Only the config or template of this name.',
    }),
    count: Flags.integer({ helpValue: 'N', summary: 'Stamp this many configs out of each template.' }),
    format: Flags.option({
      options: ['cloud-config', 'secret'] as const,
      default: 'cloud-config' as const,
      summary: 'User data, or the bootstrap Secret and the config with its status.',
    })(),
    out: Flags.string({
      char: 'o',
      helpValue: 'PATH',
      summary: 'A file, a folder for several, or - to print. Default: the current folder.',
    }),
    vault: Flags.string({
      helpValue: 'KEY',
      exclusive: ['out'],
      summary: "Store it in the cluster file's vault.",
    }),
    'join-token-file': Flags.string({ helpValue: 'PATH', summary: 'The output of `k0s token create`.' }),
    cluster: Flags.string({
      helpValue: 'PATH',
      summary: 'A cluster file. Its cluster gives the token, the CA and the defaults.',
    }),
    'token-expiry': durationFlag({
      dependsOn: ['cluster'],
      exclusive: ['join-token-file'],
      summary: 'How long the new token lasts. Default: 1h.',
    }),
    'k0s-version': Flags.string({ helpValue: 'VERSION', summary: 'For configs that state none.' }),
    sha256: Flags.string({
      multiple: true,
      multipleNonGreedy: true,
      helpValue: '[ARCH=]DIGEST',
      summary: "The k0s binary's. Default: from the release's list.",
    }),
    mirror: mirrorFlag,
  };

  async run(): Promise<Result> {
    const { flags, output, signal } = this;
    if (flags.out === '-' && output.isJson) throw usageError('--out - and --json both need standard output.');
    if (flags['token-expiry'] === 0) throw usageError('--token-expiry must be more than 0.');
    const { formatDiagnostic } = await import('@k0sway/config');
    const { loadResources, renderBootstrap } = await import('../index.js');
    const { subjectsOf } = await import('../render/subjects.js');
    const resources = await loadResources({ paths: flags.config, stdin: process.stdin, signal });
    const choice = { names: flags.name, count: flags.count };
    await checkFolder(flags, subjectsOf(resources, choice).length);
    const cluster = await this.#cluster();
    const tokens: Result['tokens'] = [];
    const rendering = await renderBootstrap(resources, {
      ...choice,
      ...(await this.#pins()),
      k0s: flags.cluster ? cluster?.k0s : undefined,
      joinToken: await this.#joinToken(cluster, tokens),
      mirror: flags.mirror,
      signal,
    });
    for (const warning of rendering.warnings) output.warn(formatDiagnostic(warning));
    for (const { role, id, expiresAt } of tokens)
      output.note(`The ${role} token ${id} expires at ${expiresAt}.`);
    if (rendering.rendered.some(({ joins }) => !joins))
      output.note('With no join token, this controller founds a cluster.');

    const documents = documentsOf(rendering, flags.format);
    if (flags.out === '-') {
      const printed = documents.filter(({ beside }) => !beside || flags.format === 'secret');
      if (printed.length < documents.length)
        output.warn("The tunnel's server is left out. Write to a file to get it.");
      output.reveal(printed.map(({ text }) => text.reveal()).join('---\n'));
      return { saved: [], tokens };
    }
    const saved =
      cluster && flags.vault
        ? await saveToVault(documents, openVault(cluster.vault), flags.vault, signal)
        : await saveToFiles(documents, flags.out, signal);
    output.print(
      saved.map(({ path, vaultKey }) => (path ? `Wrote ${path}` : `Stored ${vaultKey} in the vault`)),
    );
    return { saved, tokens };
  }

  async #pins(): Promise<Pick<RenderOptions, 'version' | 'sha256'>> {
    const { DIGEST_FORMS, parseDigests } = await import('../resources/digests.js');
    const { parseK0sVersion } = await import('../resources/schema.js');
    const { sha256: digests, 'k0s-version': stated } = this.flags;
    const [version, sha256] = [parseK0sVersion(stated), digests && parseDigests(digests)];
    if (stated !== undefined && !version) throw usageError('--k0s-version must look like v1.34.3+k0s.0.');
    if (digests && !sha256) throw usageError(`--sha256 must be ${DIGEST_FORMS}.`);
    return { version, sha256 };
  }

  async #cluster(): Promise<Cluster | undefined> {
    const { cluster: path, vault } = this.flags;
    if (!path && !vault) return undefined;
    const { loadCluster } = await import('@k0sway/config');
    const { resolveBootstrapConfigs } = await import('../index.js');
    const { signal } = this;
    if (!path) return (await loadCluster({ secrets: 'skip', signal })).cluster;
    const cluster = await resolveBootstrapConfigs((await loadCluster({ paths: [path], signal })).cluster, {
      signal,
    });
    for (const secret of cluster.secrets) this.output.redactor.add(secret);
    return cluster;
  }

  async #joinToken(
    cluster: Cluster | undefined,
    issued: Result['tokens'],
  ): Promise<RenderOptions['joinToken']> {
    const { 'join-token-file': path, 'token-expiry': lifetimeMs } = this.flags;
    const { output, signal } = this;
    if (path !== undefined) {
      const text = await readFile(path, 'utf8').catch((error: unknown) => {
        throw usageError(`Could not read the join token: ${messageOf(error)}`);
      });
      return new Sensitive(text.trim());
    }
    if (!cluster || !this.flags.cluster) return undefined;
    return async (role) => {
      const { createToken } = await import('@k0sway/engine');
      const { id, expiresAt, token } = await createToken(cluster, {
        role,
        lifetimeMs,
        signal,
        redactor: output.redactor,
        onEvent: (event) => event.type === 'notice' && output.note(event.message),
      });
      issued.push({ id, role, expiresAt });
      return token;
    };
  }
}

import { readFile } from 'node:fs/promises';
import { type Cluster, loadCluster } from '@k0sway/config';
import { createToken } from '@k0sway/engine';
import { type FlagsOf, type Output, usageError } from '@k0sway/plugin-kit';
import { messageOf, openVault, Sensitive } from '@k0sway/secrets';
import { resolveBootstrapConfigs } from '../hosts/resolve.js';
import type { RenderOptions } from '../render/render.js';
import { subjectsOf } from '../render/subjects.js';
import { DIGEST_FORMS, parseDigests } from '../resources/digests.js';
import { loadResources, type Resources } from '../resources/documents.js';
import { parseK0sVersion } from '../resources/schema.js';
import { checkRoom, type Destination } from './outputs.js';
import type { BootstrapRender } from './render.js';

type RenderFlags = FlagsOf<typeof BootstrapRender>;

export interface TokenSummary {
  id: string;
  role: string;
  expiresAt: string;
}

interface Inputs {
  resources: Resources;
  options: RenderOptions;
  destination: Destination;
  /** Fills up as rendering asks the cluster for tokens. */
  tokens: TokenSummary[];
}

/** Reads and checks all that the flags of `bootstrap render` name. It contacts no host. */
export async function readInputs(flags: RenderFlags, output: Output, signal: AbortSignal): Promise<Inputs> {
  const resources = await loadResources({ paths: flags.config, stdin: process.stdin, signal });
  const options: RenderOptions = {
    names: flags.name,
    count: flags.count,
    mirror: flags.mirror,
    signal,
    ...pinsOf(flags),
  };
  const destination: Destination = { format: flags.format, out: flags.out };
  await checkRoom(destination, subjectsOf(resources, options).length);

  const tokens: TokenSummary[] = [];
  const cluster = flags.cluster === undefined ? undefined : await readCluster(flags.cluster, signal);
  if (cluster) {
    for (const secret of cluster.secrets) output.redactor.add(secret);
    options.k0s = cluster.k0s;
    options.joinToken = async (role) => {
      const { id, expiresAt, token } = await createToken(cluster, {
        role,
        lifetimeMs: flags['token-expiry'],
        signal,
        redactor: output.redactor,
        onEvent: (event) => event.type === 'notice' && output.note(event.message),
      });
      tokens.push({ id, role, expiresAt });
      return token;
    };
  }
  if (flags['join-token-file'] !== undefined) options.joinToken = await readToken(flags['join-token-file']);
  if (flags.vault !== undefined) {
    const { vault } = cluster ?? (await loadCluster({ secrets: 'skip', signal })).cluster;
    destination.vault = { store: openVault(vault), key: flags.vault };
  }
  return { resources, options, destination, tokens };
}

function pinsOf({
  sha256: digests,
  'k0s-version': stated,
}: RenderFlags): Pick<RenderOptions, 'version' | 'sha256'> {
  const version = parseK0sVersion(stated);
  if (stated !== undefined && !version) throw usageError('--k0s-version must look like v1.34.3+k0s.0.');
  const sha256 = digests && parseDigests(digests);
  if (digests && !sha256) throw usageError(`--sha256 must be ${DIGEST_FORMS}.`);
  return { version, sha256 };
}

async function readCluster(path: string, signal: AbortSignal): Promise<Cluster> {
  const { cluster } = await loadCluster({ paths: [path], signal });
  return resolveBootstrapConfigs(cluster, { signal });
}

async function readToken(path: string): Promise<Sensitive> {
  const text = await readFile(path, 'utf8').catch((error: unknown) => {
    throw usageError(`Could not read the join token: ${messageOf(error)}`);
  });
  return new Sensitive(text.trim());
}

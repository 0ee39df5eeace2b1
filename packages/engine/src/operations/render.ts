import { type Cluster, renderCluster, type Rendering } from '@k0sway/config';
import { type OutputKind, saveOutput } from '@k0sway/secrets';
import { join, resolve } from 'node:path';
import { selectHosts, type Selection } from '../host/select.js';
import { type EngineOptions, type Session, withSession } from '../session.js';

const K0S_CONFIG: OutputKind = { name: 'a k0s.yaml', matches: (text) => /^kind: ClusterConfig$/m.test(text) };

export interface RenderOptions extends EngineOptions, Selection {
  /** Writes the real text, secrets included, to `OUT/HOST/k0s.yaml` with mode 0600. */
  out?: string;
}

export interface RenderedConfig {
  host: string;
  /** Of the real text. */
  sha256: string;
  redacted: string;
  /** Where the real text was written. */
  path?: string;
}

export interface RenderResult extends Omit<Rendering, 'configs'> {
  configs: RenderedConfig[];
}

/** Read-only, and contacts no host. Each controller's k0s.yaml and manifest layout. It stores the redacted text. */
export function render(cluster: Cluster, options: RenderOptions = {}): Promise<RenderResult> {
  return withSession(cluster, options, (session) => renderIn(session, options));
}

export async function renderIn(session: Session, options: RenderOptions = {}): Promise<RenderResult> {
  const { cluster, store, redactor, signal } = session;
  const names = new Set(selectHosts(cluster, options).map(({ name }) => name));
  const isSelected = ({ host }: { host: string }): boolean => names.has(host);
  const { configs, manifests, notes } = renderCluster(cluster);
  const written = configs.filter(isSelected).map(async ({ host, text, sha256, ...config }) => {
    const redacted = redactor.text(config.redacted);
    const path = options.out && join(resolve(options.out), host.replace(/^\.|\//g, '_'), 'k0s.yaml');
    if (path) await saveOutput(path, text.reveal(), K0S_CONFIG, signal);
    await store.write(`renders/${encodeURIComponent(host)}.k0s.yaml`, redacted);
    return { host, sha256, redacted, path };
  });
  return { configs: await Promise.all(written), manifests: manifests.filter(isSelected), notes };
}

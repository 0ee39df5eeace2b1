import { decodeJoinToken, type Diagnostic, type Digests, type K0s, type ValueMap } from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';
import { badInput } from '../errors.js';
import { type ReleaseOptions, Releases } from '../node/releases.js';
import { prepareUserData } from '../node/user-data.js';
import { readAuthorities } from '../pki.js';
import type { BootstrapConfig } from '../resources/config.js';
import { yamlStream } from '../resources/data.js';
import type { Resources } from '../resources/documents.js';
import { parseK0sVersion } from '../resources/schema.js';
import { bootstrapSecret, statusOf } from '../resources/status.js';
import { type Choice, type Subject, subjectsOf } from './subjects.js';
import { serverObjects, tunnelOf } from './tunnel.js';

const UNPINNED =
  'no k0s version is stated, so machines get the latest release, which may be newer than the cluster; pass --k0s-version';

type Role = BootstrapConfig['role'];

export interface RenderOptions extends Choice, ReleaseOptions {
  /** A k0s join token, or a way to get one: it is called last, once for each role. Without it a controller founds a cluster. */
  joinToken?: Sensitive | ((role: Role) => Promise<Sensitive>);
  /** For configs that state none. */
  version?: string;
  sha256?: Digests;
  /** The settings of the cluster that is joined, for what a config leaves open. */
  k0s?: K0s;
}

export interface Rendered {
  name: string;
  role: Role;
  joins: boolean;
  cloudConfig: Sensitive;
  /** YAML: the bootstrap Secret, then the config with its status. */
  manifests: Sensitive;
}

export interface Rendering {
  rendered: Rendered[];
  /** YAML for the management cluster, when a config enables tunneling. */
  tunnelServer?: Sensitive;
  warnings: Diagnostic[];
}

/** Turns configs and templates into bootstrap data, with no management cluster. */
export async function renderBootstrap(resources: Resources, options: RenderOptions = {}): Promise<Rendering> {
  const { joinToken, k0s } = options;
  const subjects = subjectsOf(resources, options);
  checkJoining(subjects, joinToken);
  const releases = new Releases({ ...options, mirror: options.mirror ?? k0s?.mirror });
  const joins = joinToken !== undefined;
  const servers = new Map<string, ValueMap[]>();
  const prepared = [];
  for (const subject of subjects) {
    const lookup = resources.lookupIn(subject.config.metadata.namespace);
    const { clusterName } = subject;
    const authorities = !joins && clusterName ? await readAuthorities(clusterName, lookup) : undefined;
    const tunnel = await tunnelOf(subject, lookup, joins);
    if (tunnel) servers.set(tunnel.cluster.name, await serverObjects(tunnel, lookup));
    const config = withDefaults(subject, options);
    if (k0s && takesLatest(config)) resources.report.warn({ file: 'the cluster file' }, UNPINNED);
    const defaultK0s = k0s?.config;
    const write = await prepareUserData({
      ...subject,
      config,
      joins,
      authorities,
      tunnel,
      defaultK0s,
      lookup,
      releases,
    });
    prepared.push({ ...subject, write });
  }

  // Tokens come last, so that a fault in any config leaves none behind.
  const tokens: Partial<Record<Role, Sensitive>> = {};
  const rendered: Rendered[] = [];
  for (const { config, clusterName, write } of prepared) {
    const { apiVersion, kind, metadata, spec, role } = config;
    tokens[role] ??= typeof joinToken === 'function' ? await joinToken(role) : joinToken;
    const cloudConfig = write(tokens[role]);
    const secret = bootstrapSecret(config, clusterName, { value: cloudConfig.reveal() });
    const resource = { apiVersion, kind, metadata, spec, status: statusOf(metadata.name) } as ValueMap;
    rendered.push({ name: metadata.name, role, joins, cloudConfig, manifests: stream([secret, resource]) });
  }
  const objects = [...servers.values()].flat();
  return {
    rendered,
    tunnelServer: objects.length > 0 ? stream(objects) : undefined,
    warnings: resources.report.conclude(),
  };
}

function checkJoining(subjects: readonly Subject[], joinToken: RenderOptions['joinToken']): void {
  if (typeof joinToken === 'function') return;
  const tokenRole = joinToken && decodeJoinToken(joinToken).role;
  const misfit = subjects.find(({ config }) => config.role !== (tokenRole ?? 'controller'))?.config;
  const choose = subjects.length > 1 ? ' To render only some of the configs, pass --name.' : '';
  if (misfit) {
    const given = tokenRole ? `, and this one is for a ${tokenRole}` : '';
    const message = `${misfit.kind} "${misfit.metadata.name}" needs a ${misfit.role}'s join token${given}.`;
    throw badInput('wrong-join-token', message, `Pass --join-token-file or --cluster.${choose}`);
  }
  if (!joinToken && subjects.length > 1) {
    const message = 'With no join token, each of these controllers would found a cluster of its own.';
    throw badInput('several-founders', message, 'Choose the first with --name, and give the others a token.');
  }
}

function withDefaults({ config, owner }: Subject, { k0s, ...given }: RenderOptions): BootstrapConfig {
  const version = config.version ?? parseK0sVersion(owner?.version) ?? given.version ?? k0s?.version;
  const pinned =
    k0s && version === k0s.version && Object.keys(k0s.sha256).length > 0 ? k0s.sha256 : undefined;
  return {
    ...config,
    version,
    sha256: given.sha256 ?? config.sha256 ?? pinned,
    args: { ...config.args, dynamicConfig: config.args.dynamicConfig ?? k0s?.dynamicConfig },
  };
}

function takesLatest({ version, spec }: BootstrapConfig): boolean {
  return !version && !spec.downloadURL && !spec.preInstalledK0s;
}

function stream(objects: readonly ValueMap[]): Sensitive {
  return new Sensitive(yamlStream(objects));
}

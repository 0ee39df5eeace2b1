import { compareVersions, type Host, isController, isFlagOn, type ValueMap } from '@k0sway/config';
import { channelVersion } from '../artifacts/releases.js';
import { pinFor, resolveBinary, resolveFiles } from '../artifacts/resolve.js';
import { loginAddress } from '../host/select.js';
import type { Observation, ObservedHost } from '../observe/facts.js';
import { currentVersion, generationOf, hasJoined, holdsControllerRole } from '../observe/state.js';
import { rememberedHosts } from '../observe/stored.js';
import type { Session } from '../session.js';
import { ambiguousAddresses, privateAddressesOf } from './addresses.js';
import { chartsOf, holdBackCharts } from './charts.js';
import type { Declaration, Intent } from './declaration.js';
import { departedHosts } from './departed.js';
import { isImageBundle } from './files.js';
import { aspectsOf, intentOf, type Reach } from './intent.js';
import { type Casting, declareTarget, isFresh } from './target.js';

import { withNodePreparation } from './node.js';
import { podSubnets } from './pod-subnets.js';

export interface DeclareOptions extends Reach {
  /** Hold back charts that must wait for others, as a run does. Drift wants the whole file. */
  inOrder: boolean;
  /** Nodes and etcd members to remove that the file does not list. */
  strays?: readonly string[];
}

/** Looks up the digests that the run needs, and works out what each host should be. */
export async function declare(
  session: Session,
  observation: Observation,
  options: DeclareOptions,
): Promise<Declaration> {
  const [castings, remembered] = await Promise.all([
    cast(session, observation, options),
    rememberedHosts(session.store),
  ]);
  return declareCast(session, observation, castings, { ...options, remembered });
}

export function declareCast(
  { cluster }: Pick<Session, 'cluster'>,
  { hosts, live, unreachable }: Observation,
  castings: readonly Casting[],
  options: DeclareOptions & Pick<Declaration, 'remembered'>,
): Declaration {
  const { scope, selected, remembered } = options;
  const members = joinedControllers(hosts);
  const running = members.find(({ facts }) => facts.config)?.facts.config;
  const dynamic =
    cluster.k0s.dynamicConfig ||
    members.some(({ facts }) => isFlagOn(facts.unit?.flags ?? {}, 'enable-dynamic-config'));
  const newControllers = castings.filter((casting) => isFresh(casting) && isController(casting.host.role));
  const founder = members.length === 0 ? chooseFounder(newControllers) : undefined;

  // Controllers share one configuration, so a run that cannot change them all changes none.
  const everyController = cluster.hosts.every(
    (host) => !isController(host.role) || host.reset || selected.has(host),
  );
  const shared = founder !== undefined || (everyController && (scope === 'all' || scope === 'helm'));
  const wanted = shared ? cluster.k0s.config : undefined;
  const { config: stated, held } =
    wanted && options.inOrder
      ? holdBackCharts(wanted, live?.dynamicConfig ?? running, live?.charts ?? [])
      : { config: wanted, held: [] as string[] };

  const setting = {
    scope,
    stated,
    running,
    dynamic,
    generation: Math.max(0, ...members.map(({ facts }) => generationOf(facts))),
    founder: founder?.host,
    controllerAddresses: controllerAddresses(castings),
    nodeAddresses: nodeAddresses(live),
  };
  const bare = castings.map((casting) => declareTarget(casting, setting));
  const config = stated ?? running;
  const seen = new Set(hosts.map(({ host }) => host.name));
  const absent = remembered.filter(({ name }) => !seen.has(name));
  const sponsor = bare.find(({ host }) => isController(host.role) && !host.reset);
  const nodeSetting = { cluster, config, sponsor, subnets: podSubnets(hosts, absent, config) };
  const targets = bare.map((target) => withNodePreparation(target, nodeSetting));
  const withStacks =
    scope === 'manifests' || (scope === 'all' && everyController) || newControllers.length > 0;
  const waiting = cluster.stacks
    .filter(({ after }) => after.some((name) => held.includes(name)))
    .map(({ name }) => name);
  return {
    cluster,
    scope,
    whole: scope === 'all' && selected.size === cluster.hosts.length,
    targets,
    skipped: unreachable.map((dead) => ({
      ...dead,
      selected: selected.has(dead.host) && scope !== 'remove',
    })),
    departed: departedHosts(unreachable, { ...options, remembered }),
    remembered,
    live,
    founder: targets.find(({ host }) => host === founder?.host),
    config,
    now: new Date(),
    dynamic,
    stacks: withStacks ? cluster.stacks : undefined,
    charts: stated && chartsOf(stated),
    heldBack: [...held.map((name) => `chart ${name}`), ...waiting.map((name) => `stack ${name}`)],
  };
}

function joinedControllers(hosts: readonly ObservedHost[]): ObservedHost[] {
  return hosts.filter(({ facts }) => hasJoined(facts) && holdsControllerRole(facts));
}

/** One that an earlier run already chose goes on founding, as its process may be about to. */
function chooseFounder(candidates: readonly Casting[]): Casting | undefined {
  return candidates.find(({ facts: { unit } }) => unit && !unit.flags['token-file']) ?? candidates[0];
}

function controllerAddresses(castings: readonly Casting[]): string[] {
  return castings
    .filter(({ host }) => isController(host.role) && !host.reset)
    .flatMap(({ host, privateAddresses }) => [loginAddress(host), ...privateAddresses]);
}

function nodeAddresses(live: Observation['live']): (name: string) => string[] | undefined {
  const nodes = new Map(live?.nodes.map((node) => [node.metadata.name, node]));
  return (name) => nodes.get(name)?.status?.addresses?.map(({ address }) => address);
}

async function cast(session: Session, { hosts }: Observation, reach: Reach): Promise<Casting[]> {
  const { cluster } = session;
  const members = joinedControllers(hosts);
  const config: ValueMap | undefined = cluster.k0s.config ?? members[0]?.facts.config;
  const ambiguous = ambiguousAddresses(hosts, config);
  const [oldest] = members.flatMap(({ facts }) => currentVersion(facts) ?? []).sort(compareVersions);
  const upgrades = reach.scope === 'all' && members.every(({ host }) => reach.selected.has(host));

  // A new host takes the controllers' version, unless this run brings them to the file's.
  const versionFor = async ({ host, facts }: ObservedHost, intent: Intent): Promise<string | undefined> => {
    const { version, ofPool } = pinFor(cluster, host);
    if (intent === 'keep' || ofPool) return version ?? currentVersion(facts);
    const known = upgrades ? (cluster.k0s.version ?? oldest) : (oldest ?? cluster.k0s.version);
    return (
      known ?? (bringsOwnBinary(host) ? undefined : channelVersion(session.cache, cluster.k0s.versionChannel))
    );
  };

  return Promise.all(
    hosts.map(async (observed): Promise<Casting> => {
      const { facts } = observed;
      const intent = intentOf(observed, reach, cluster);
      const aspects = aspectsOf(observed.host, intent, reach, cluster);
      const binary = aspects.has('binary')
        ? await resolveBinary(session, observed, await versionFor(observed, intent))
        : { version: currentVersion(facts), sha256: facts.binary?.sha256 ?? '' };
      const all =
        aspects.has('files') || aspects.has('binary')
          ? await resolveFiles(
              session,
              observed,
              binary.version ?? cluster.k0s.version ?? oldest,
              aspects.has('files'),
            )
          : [];
      const files = all.filter(
        ({ destination }) => aspects.has('files') || isImageBundle(destination, facts.paths.dataDir),
      );
      return {
        ...observed,
        intent,
        aspects,
        binary,
        files,
        privateAddresses: privateAddressesOf(observed, ambiguous, config),
      };
    }),
  );
}

function bringsOwnBinary({ binary }: Host): boolean {
  return binary.from === 'path' || binary.from === 'existing';
}

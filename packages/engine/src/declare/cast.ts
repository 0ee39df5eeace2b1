import { compareVersions } from '@k0sway/config';
import type { WantedBinary, WantedFile } from '../artifacts/artifact.js';
import { buildAt, isDropIn, isImageBundle } from '../artifacts/destinations.js';
import { resolveFiles } from '../artifacts/files.js';
import { pinFor } from '../artifacts/pin.js';
import { resolvePrograms } from '../artifacts/programs.js';
import { channelVersion } from '../artifacts/releases.js';
import type { ObservedHost } from '../observe/facts.js';
import { currentVersion, isServing, placeOf } from '../observe/state.js';
import type { Session } from '../session.js';
import { ambiguousAddresses, privateAddressesOf } from './addresses.js';
import { binaryAsFound, resolveBinary } from './binary.js';
import type { Aspect, Intent } from './declaration.js';
import { type NewDropIns, newDropIns } from './drop-ins.js';
import { aspectsOf, intentOf, type Reach } from './intent.js';

/** One host's part in the run, with all that had to be looked up for it. */
export interface Casting extends ObservedHost {
  intent: Intent;
  aspects: ReadonlySet<Aspect>;
  privateAddresses: readonly string[];
  binary: WantedBinary;
  files: readonly WantedFile[];
  newDropIns: NewDropIns;
}

/** Gives each host its part, and looks up the versions and digests that it needs for it. */
export function cast(session: Session, hosts: readonly ObservedHost[], reach: Reach): Promise<Casting[]> {
  const { cluster } = session;
  const serving = hosts.filter(isServing);
  const config = cluster.k0s.config ?? serving[0]?.facts.config;
  const ambiguous = ambiguousAddresses(hosts, config);
  const [oldest] = serving.flatMap(({ facts }) => currentVersion(facts) ?? []).sort(compareVersions);
  const stated = cluster.k0s.version ?? oldest;
  // A new host takes the controllers' version, unless this run brings them to the file's.
  const upgrades = reach.scope === 'all' && serving.every(({ host }) => reach.selected.has(host));
  const forNewHosts = upgrades ? stated : (oldest ?? stated);

  const castOne = async (observed: ObservedHost): Promise<Casting> => {
    const intent = intentOf(observed, reach, cluster);
    const aspects = new Set(aspectsOf(observed.host, intent, reach, cluster));
    const binary = aspects.has('binary')
      ? await resolveBinary(session, observed, await versionFor(session, observed, intent, forNewHosts))
      : binaryAsFound(observed.facts);
    const files = await filesFor(session, observed, aspects, binary.version ?? stated);
    const privateAddresses = privateAddressesOf(observed, ambiguous, config);
    return {
      ...observed,
      intent,
      aspects,
      binary,
      files,
      privateAddresses,
      newDropIns: await newDropIns(files, observed.facts),
    };
  };
  return Promise.all(hosts.map(castOne));
}

/** Absent where only running the host's binary will tell. */
async function versionFor(
  { cluster, cache }: Session,
  { host, facts }: ObservedHost,
  intent: Intent,
  forNewHosts: string | undefined,
): Promise<string | undefined> {
  const { version, ofPool } = pinFor(cluster, host);
  if (intent === 'keep' || ofPool) return version ?? currentVersion(facts);
  const bringsItsOwn = host.binary.from === 'path' || host.binary.from === 'existing';
  if (forNewHosts !== undefined || bringsItsOwn) return forNewHosts;
  return channelVersion(cache, cluster.k0s.versionChannel);
}

async function filesFor(
  session: Session,
  { host, facts }: ObservedHost,
  aspects: ReadonlySet<Aspect>,
  version: string | undefined,
): Promise<WantedFile[]> {
  const place = placeOf(facts, version);
  if (aspects.has('files')) {
    const parts = [resolveFiles(session, host, place), resolvePrograms(session, host, buildAt(place))];
    return (await Promise.all(parts)).flat();
  }
  if (!aspects.has('binary')) return [];
  // A new binary needs its images, and its containerd the drop-ins that were written for it.
  const files = await resolveFiles(session, host, place);
  const upgrades = version !== currentVersion(facts);
  return files.filter(
    ({ destination }) => isImageBundle(destination, place.dataDir) || (upgrades && isDropIn(destination)),
  );
}

import { digestMismatch, type WantedBinary } from '../artifacts/artifact.js';
import { localArtifact } from '../artifacts/files.js';
import { pinFor } from '../artifacts/pin.js';
import { downloadOrigin, releaseDigest } from '../artifacts/releases.js';
import { refusal } from '../errors.js';
import type { HostFacts, ObservedHost } from '../observe/facts.js';
import { currentVersion, hasJoined } from '../observe/state.js';
import type { Session } from '../session.js';

/** Pins the binary to a digest. It asks the network only for a version that the host does not have. */
export async function resolveBinary(
  session: Session,
  observed: ObservedHost,
  version: string | undefined,
): Promise<WantedBinary> {
  const { host, facts } = observed;
  const { binary: found, record } = facts;
  const pin = pinFor(session.cluster, host);
  const arch = facts.machine.arch ?? 'amd64';
  // The file's digests hold for its own version. Where it states none, they hold for a first install.
  const asStated = pin.version === undefined ? !hasJoined(facts) : version === pin.version;
  const pinned = asStated ? pin.sha256[arch] : undefined;
  if (host.binary.from === 'existing') {
    return existingBinary(observed, asStated ? pin.version : undefined, pinned);
  }

  const known = digestAt(record?.binary, version) ?? digestAt(found, version);
  if (host.binary.from === 'path' && (asStated || !found || known !== found.sha256)) {
    const artifact = await localArtifact(session, host.binary.path, pinned);
    return { version, sha256: artifact.sha256 ?? '', artifact: { ...artifact, public: true } };
  }
  if (version === undefined) return binaryAsFound(facts);

  const build = { version, arch };
  const digest = pinned ?? known ?? (await releaseDigest(session, build, 'binary'));
  const origin = downloadOrigin(session, host, build);
  // With the file in our cache, as after `cache pull`, the host needs no internet.
  if (session.cache.holds(digest)) origin.from = 'cache';
  const artifact = { name: `k0s ${version}`, origin, sha256: digest, public: true };
  return { version, sha256: digest, artifact };
}

export function binaryAsFound(facts: HostFacts): WantedBinary {
  return { version: currentVersion(facts), sha256: facts.binary?.sha256 ?? '' };
}

function digestAt(binary: HostFacts['binary'], version: string | undefined): string | undefined {
  return binary?.version === version ? binary?.sha256 : undefined;
}

/** The host's own k0s, which must be what the file states of it. */
function existingBinary(
  { host, facts }: ObservedHost,
  version: string | undefined,
  pinned: string | undefined,
): WantedBinary {
  const { binary: found, paths } = facts;
  if (!found?.version) {
    throw refusal('no-binary', 'has no k0s on its PATH.', 'Install it, or drop useExistingK0s.', host.name);
  }
  if (pinned && pinned !== found.sha256) throw digestMismatch(paths.binary, pinned, found.sha256, host.name);
  if (version && found.version !== version) {
    const cure = `Put ${version} there first.`;
    throw refusal('wrong-binary', `its own k0s is ${found.version}.`, cure, host.name);
  }
  return { version: found.version, sha256: found.sha256 };
}

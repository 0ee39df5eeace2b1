import type { HostFile } from '@k0sway/config';
import { K0swayError, type MaybeSensitive, reveal, type Sensitive } from '@k0sway/secrets';
import { sha256 } from '../digest.js';

export type Origin =
  | { from: 'path'; path: string }
  | { from: 'data'; data: MaybeSensitive }
  /** Fetched to this machine's cache and sent on, or fetched by the host itself. */
  | { from: 'cache' | 'host'; url: string; token?: Sensitive };

/** Bytes that a host needs. */
export interface Artifact {
  name: string;
  origin: Origin;
  /** Absent only for a file that the host fetches as it finds it. */
  sha256?: string;
  /** Holds no secret, so hosts may pass it on among themselves. */
  public: boolean;
}

/** The k0s that a host should have. */
export interface WantedBinary {
  /** Absent until a local binary of no stated version has been run. */
  version?: string;
  sha256: string;
  /** Absent where the host's own binary is the one that is wanted. */
  artifact?: Artifact;
}

/** A file that a host should have. */
export interface WantedFile extends Omit<HostFile, 'source'> {
  artifact: Artifact;
}

/** A file that we place of our own accord. k0s needs no restart for it. */
export function ownFile(destination: string, mode: number, artifact: Artifact): WantedFile {
  return { destination, mode, directoryMode: 0o755, restart: false, artifact };
}

export function dataArtifact(name: string, data: MaybeSensitive): Artifact {
  return { name, origin: { from: 'data', data }, sha256: sha256(reveal(data)), public: false };
}

export function digestMismatch(what: string, expected: string, actual: string, host?: string): K0swayError {
  const message = `${what} has the SHA-256 ${actual}, where ${expected} is expected.`;
  return new K0swayError('digest-mismatch', host ? `${host}: ${message}` : message, {
    host,
    hint: 'It is corrupt, or not the pinned one, and was not used. Replace it, or correct `sha256` in the file.',
  });
}

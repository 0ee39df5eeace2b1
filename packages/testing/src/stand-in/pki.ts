import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readText, writeAtomically } from './files.js';

export interface KeyPair {
  cert: string;
  key: string;
}

interface Subject {
  name: string;
  groups?: readonly string[];
  /** Host names and addresses, for a server. */
  sans?: readonly string[];
  days?: number;
}

/** A `stem` is the path of a certificate and its key, less `.crt` and `.key`. */
export function readPair(stem: string): KeyPair {
  return { cert: readText(`${stem}.crt`), key: readText(`${stem}.key`) };
}

export function writePair(stem: string, pair: KeyPair): KeyPair {
  writeAtomically(`${stem}.key`, pair.key);
  writeAtomically(`${stem}.crt`, pair.cert, 0o644);
  return pair;
}

export function ensureAuthority(stem: string, name: string): string {
  if (!existsSync(`${stem}.crt`)) writePair(stem, certify({ name, days: 3650 }, []));
  return readText(`${stem}.crt`);
}

export function issue(authorityStem: string, subject: Subject): KeyPair {
  const sans = subject.sans?.map((san) => `${isIP(san) ? 'IP' : 'DNS'}:${san}`);
  return certify(subject, [
    ...['-CA', `${authorityStem}.crt`, '-CAkey', `${authorityStem}.key`],
    ...['-addext', 'basicConstraints=critical,CA:FALSE'],
    ...(sans ? ['-addext', `subjectAltName=${[...new Set(sans)].join()}`] : []),
  ]);
}

function certify({ name, groups = [], days = 365 }: Subject, flags: readonly string[]): KeyPair {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = privateKey.export({ type: 'sec1', format: 'pem' }).toString();
  const parts = [...groups.map((group) => `O=${group}`), `CN=${name}`];
  const subject = parts.map((part) => `/${part.replace(/[/+\\]/g, '\\$&')}`).join('');
  const folder = mkdtempSync(join(tmpdir(), 'k0s-'));
  try {
    writeFileSync(join(folder, 'key'), key);
    const request = ['req', '-x509', '-key', join(folder, 'key'), '-subj', subject, '-days', String(days)];
    return {
      key,
      cert: execFileSync('openssl', [...request, ...flags], { encoding: 'utf8', stdio: 'pipe' }),
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { inScratchFolder, readText, writeAtomically } from './files.js';

const SIGNING_SETTINGS = `[signer]
database = index
serial = serial
default_md = sha256
policy = any
x509_extensions = client
[any]
commonName = supplied
[client]
extendedKeyUsage = clientAuth
`;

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
  const flags = ['-CA', `${authorityStem}.crt`, '-CAkey', `${authorityStem}.key`];
  flags.push('-addext', 'basicConstraints=critical,CA:FALSE');
  if (subject.sans) {
    const names = [...new Set(subject.sans)].map((san) => `${isIP(san) ? 'IP' : 'DNS'}:${san}`);
    flags.push('-addext', `subjectAltName=${names.join()}`);
  }
  return certify(subject, flags);
}

/** Of openssl's commands, only `ca` takes dates in place of whole days. */
export function sign(authorityStem: string, request: string, from: number, until: number): string {
  const date = (time: number): string => new Date(time).toISOString().replace(/[-:T]|\.\d+/g, '');
  return inScratchFolder((folder) => {
    for (const [name, text] of Object.entries({ settings: SIGNING_SETTINGS, index: '', request }))
      writeFileSync(join(folder, name), text);
    const flags =
      '-config settings -name signer -in request -outdir . -batch -notext -preserveDN -rand_serial'.split(
        ' ',
      );
    flags.push('-cert', `${authorityStem}.crt`, '-keyfile', `${authorityStem}.key`);
    flags.push('-startdate', date(from), '-enddate', date(until));
    return execFileSync('openssl', ['ca', ...flags], { cwd: folder, encoding: 'utf8', stdio: 'pipe' });
  });
}

function certify({ name, groups = [], days = 365 }: Subject, flags: readonly string[]): KeyPair {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = privateKey.export({ type: 'sec1', format: 'pem' }).toString();
  const parts = [...groups.map((group) => `O=${group}`), `CN=${name}`];
  const subject = parts.map((part) => `/${part.replace(/[/+\\]/g, '\\$&')}`).join('');
  return inScratchFolder((folder) => {
    writeFileSync(join(folder, 'key'), key);
    const request = ['req', '-x509', '-key', join(folder, 'key'), '-subj', subject, '-days', String(days)];
    const cert = execFileSync('openssl', [...request, ...flags], { encoding: 'utf8', stdio: 'pipe' });
    return { key, cert };
  });
}

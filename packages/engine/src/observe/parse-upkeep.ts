import { X509Certificate } from 'node:crypto';
import { linesOf, type Sections } from '../host/sections.js';
import type { Certificate, Details, RollMark } from './facts.js';

const CERTIFICATE_SECTION = 'certificate ';

export function parseCertificates(sections: Sections): Certificate[] {
  const named = [...sections]
    .filter(([section]) => section.startsWith(CERTIFICATE_SECTION))
    .map(([section, pem]) => parseCertificate(section.slice(CERTIFICATE_SECTION.length), pem));
  const ca = parseCertificate('ca.crt', sections.get('ca'));
  const kubelet = parseCertificate('kubelet', sections.get('kubelet-certificate'));
  return [...named, ca, kubelet].filter((certificate) => certificate !== undefined);
}

function parseCertificate(name: string, pem: string | undefined): Certificate | undefined {
  if (!pem) return undefined;
  try {
    const { ca, validTo } = new X509Certificate(pem);
    return { name, ca, expiresAt: new Date(validTo).toISOString() };
  } catch {
    return undefined;
  }
}

export function parseRoll(text: string | undefined): RollMark | undefined {
  const [id, purpose, progress] = text?.trim().split(' ') ?? [];
  return id && purpose && progress ? { id, purpose, progress } : undefined;
}

interface EtcdStatus {
  dbSize?: string;
  raftIndex?: string;
  errors?: string[];
}

export function parseDetails(sections: Sections): Details {
  const latest = (name: string): string | undefined => {
    const seconds = linesOf(sections.get(name)).map(Number);
    return seconds.length > 0 ? new Date(Math.max(...seconds) * 1000).toISOString() : undefined;
  };
  const json = /^\{.*\}$/m.exec(sections.get('etcd-status') ?? '')?.[0];
  const status = json === undefined ? undefined : (JSON.parse(json) as EtcdStatus);
  return {
    lastBackupAt: latest('backups'),
    etcdWrittenAt: latest('etcd-written'),
    etcd: status && {
      sizeBytes: Number(status.dbSize ?? 0),
      raftIndex: Number(status.raftIndex ?? 0),
      alarms: (status.errors ?? []).flatMap((error) => /alarm:(\w+)/.exec(error)?.[1] ?? []),
    },
  };
}

import type { BootstrapConfig } from '../resources/config.js';
import { type DataLookup, readContent } from '../resources/data.js';

export const PRIVATE = 0o600;
export const PUBLIC = 0o644;

export interface NodeFile {
  path: string;
  content: Buffer;
  mode: number;
}

export interface UserFile extends NodeFile {
  secret: boolean;
}

export function textFile(path: string, text: string, mode: number): NodeFile {
  return { path, content: Buffer.from(text), mode };
}

/** The config's own files. Unless it says otherwise, what comes from a Secret or holds a key is private. */
export async function userFiles({ spec }: BootstrapConfig, lookup: DataLookup): Promise<UserFile[]> {
  const files = [];
  for (const { path, content: text = '', contentFrom, permissions } of spec.files ?? []) {
    const content = contentFrom ? await readContent(contentFrom, lookup) : Buffer.from(text);
    const secret = contentFrom?.secretRef !== undefined || content.includes('PRIVATE KEY-----');
    const fallback = secret ? PRIVATE : PUBLIC;
    files.push({ path, content, secret, mode: permissions ? parseInt(permissions, 8) : fallback });
  }
  return files;
}

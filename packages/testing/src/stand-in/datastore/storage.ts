import { resolve } from 'node:path';
import type { ClusterSpec } from '../config.js';

/** Where a controller keeps its state. */
export interface Storage {
  isEtcd: boolean;
  path: string;
}

/** As in k0s, a single node has kine only while it says nothing of storage, and only its kine follows `dataDir`. */
export function storageOf({ storage }: ClusterSpec, dataDir: string, isSingle: boolean): Storage {
  if (storage ? storage.type !== 'kine' : !isSingle)
    return { isEtcd: true, path: `${dataDir}/etcd/member/snap/db` };
  const [, file] = /^sqlite:\/\/(?:file:)?([^?]+)/.exec(storage?.kine?.dataSource ?? '') ?? [];
  const usual = `${isSingle ? dataDir : '/var/lib/k0s'}/db/state.db`;
  return { isEtcd: false, path: resolve(dataDir, file ? decodeURIComponent(file) : usual) };
}

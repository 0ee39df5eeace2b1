import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { timestamp } from '../api/object.js';
import type { Arguments } from '../arguments.js';
import { addressesOf, parseConfig } from '../config.js';
import { newState, type State } from '../datastore/state.js';
import { storageOf } from '../datastore/storage.js';
import { inScratchFolder, readJson, readText, writeAtomically } from '../files.js';
import { findRunning, runningController } from '../service/running.js';

const FOLDERS = ['pki', 'manifests', 'images'];

const snapshotName = (isEtcd: boolean): string => (isEtcd ? 'etcd-snapshot.db' : 'kine-state-backup.db');

export function backup(args: Arguments): void {
  const { configPath, storage } = runningController();
  const destination = args.value('save-path') ?? '.';
  const name = `k0s_backup_${timestamp().replaceAll(':', '_')}.tar.gz`;
  inScratchFolder((work) => {
    cpSync(storage.path, join(work, snapshotName(storage.isEtcd)));
    if (existsSync(configPath)) cpSync(configPath, join(work, basename(configPath)));
    copyFolders(args.dataDir, work);
    tar('-czf', destination === '-' ? '-' : join(destination, name), '-C', work, ...readdirSync(work));
  });
}

/** The result is a new cluster of one member, at the archived peer address. */
export function restore(args: Arguments): void {
  if (findRunning())
    throw new Error('k0s seems to be running! k0s must be down during the restore operation.');
  inScratchFolder((work) => {
    tar('-xzf', args.words[1] ?? '', '-C', work);
    const config = existsSync(join(work, 'k0s.yaml')) ? readText(join(work, 'k0s.yaml')) : '';
    const spec = parseConfig(config);
    // Like k0s, this goes by the archive's configuration, and knows nothing of --single.
    const { isEtcd, path } = storageOf(spec, args.dataDir, false);
    const snapshot = join(work, snapshotName(isEtcd));
    if (!existsSync(snapshot)) throw new Error(`${isEtcd ? 'etcd' : 'sqlite'} snapshot not found`);
    if (existsSync(path)) throw new Error(`data-dir "${args.dataDir}/etcd" not empty or could not be read`);

    const { etcdMinor, revision, objects } = readJson<State>(snapshot);
    const state = newState(hostname(), addressesOf(spec).peerUrl, etcdMinor);
    writeAtomically(path, isEtcd ? JSON.stringify({ ...state, revision, objects }) : readText(snapshot));
    copyFolders(work, args.dataDir);
    const configOut = args.value('config-out') ?? '-';
    if (config) writeFileSync(configOut === '-' ? 1 : configOut, config);
  });
}

function tar(...args: string[]): void {
  execFileSync('tar', args, { stdio: 'inherit' });
}

function copyFolders(from: string, to: string): void {
  for (const name of FOLDERS) {
    if (existsSync(join(from, name))) cpSync(join(from, name), join(to, name), { recursive: true });
  }
}

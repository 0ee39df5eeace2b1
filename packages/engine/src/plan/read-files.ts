import { posix } from 'node:path';
import { plain } from '@k0sway/drift';
import { isDropIn } from '../artifacts/destinations.js';
import type { ClusterDifference } from '../compare/difference.js';
import type { Target } from '../declare/declaration.js';
import { changesVersion } from '../declare/roster.js';

// Which of a host's files k0s reads, and when.

export function needsRestart(target: Target, { item, key = '' }: ClusterDifference): boolean {
  const file = target.files.find(({ destination }) => destination === item);
  const sameContent = / (mode|user|group)$/.test(key);
  if (!file || sameContent) return false;
  // It may be written for the new containerd alone, so the old one must never see it.
  if (changesVersion(target) && isDropIn(file.destination)) return true;
  return file.restart ?? isReadAtStart(target, file.destination);
}

/** Whether k0s reads a file only as it starts. It watches containerd's drop-ins, manifests and images for itself. */
function isReadAtStart(target: Target, destination: string): boolean {
  if (destination.startsWith('/etc/k0s/')) return !destination.startsWith('/etc/k0s/containerd.d/');
  return /\/k0s(controller|worker)\.service\.d\//.test(destination) || isNamedBySettings(target, destination);
}

/** Whether k0s's flags, environment or k0s.yaml name the file or its directory. */
export function isNamedBySettings({ install, config }: Target, destination: string): boolean {
  const { 'data-dir': dataDir, config: configPath, 'token-file': tokenPath, ...flags } = install.flags;
  const settings = JSON.stringify(plain([flags, install.environment, config]));
  const named = settings.match(/\/[^\s"',:=]+/g) ?? [];
  return named.some((path) => path === destination || path.replace(/\/$/, '') === posix.dirname(destination));
}

import { posix } from 'node:path';
import type { Flags } from '../cluster.js';
import { parseDuration } from '../duration.js';
import { DEFAULT_PATHS } from './defaults.js';
import { extraArguments, flagValue, isFlagOn, isSwitch } from './flags.js';

// The first three never reach the service's command line. A token file counts only until the host has joined.
const WITHOUT_EFFECT = ['env', 'force', 'start', 'token-file'];
const LISTS = ['labels', 'taints', 'disable-components', 'feature-gates'];
const PATHS = ['data-dir', 'kubelet-root-dir', 'config', 'status-socket'];
const DEFAULT_LOG_LEVEL = /^(?:(?:containerd|etcd)=info|(?:konnectivity-server|kube[\w-]+)=1)$/;

const DEFAULTS = {
  config: DEFAULT_PATHS.config,
  'data-dir': DEFAULT_PATHS.dataDir,
  debugListenOn: ':6060',
  'iptables-mode': 'auto',
  'k0s-cloud-provider-port': '10258',
  'k0s-cloud-provider-update-frequency': '120s',
  profile: 'default',
  'status-socket': '/run/k0s/status.sock',
  verbose: 'true',
};

/** One spelling for each meaning, for comparison only: what `k0s install` was given equals what it wrote. */
export function normaliseFlags(flags: Flags): Flags {
  const defaults = new Map(Object.entries(DEFAULTS)).set(
    'kubelet-root-dir',
    posix.join(flagValue(flags, 'data-dir') || DEFAULT_PATHS.dataDir, 'kubelet'),
  );
  const implied = isFlagOn(flags, 'single') ? ['enable-worker', 'no-taints'] : [];
  const entries = Object.keys(flags)
    .filter((name) => !WITHOUT_EFFECT.includes(name) && !implied.includes(name))
    .sort()
    .map((name) => [name, canonicalValue(flags, name)] as const)
    .filter(([name, value]) => value && value !== (defaults.get(name) ?? (isSwitch(name) ? 'false' : '')));
  return Object.fromEntries(entries.map(([name, value]) => [name, [value]]));
}

function canonicalValue(flags: Flags, name: string): string {
  const value = flagValue(flags, name) ?? '';
  if (isSwitch(name)) return String(isFlagOn(flags, name));
  if (PATHS.includes(name)) return value && posix.join(value, '.');
  if (name === 'labels') return sortedSet(items(flags[name]).map(withValue), ',');
  if (LISTS.includes(name)) return sortedSet(items(flags[name]), ',');
  if (name === 'logging') {
    // k0s writes out the level of every component.
    const levels = items([value]).filter((level) => !DEFAULT_LOG_LEVEL.test(level));
    return sortedSet(levels, ',');
  }
  if (name.endsWith('-extra-args')) return sortedSet(extraArguments(flags, name).map(lowerNodeName), ' ');
  const milliseconds = /-(frequency|timeout)$/.test(name) ? parseDuration(value) : undefined;
  return milliseconds === undefined ? value : `${milliseconds / 1000}s`;
}

function items(values: readonly string[] = []): string[] {
  return values
    .flatMap((value) => value.replace(/^\[|\]$/g, '').split(','))
    .map((item) => item.trim())
    .filter(Boolean);
}

function sortedSet(values: string[], separator: string): string {
  return [...new Set(values)].sort().join(separator);
}

function withValue(label: string): string {
  return label.includes('=') ? label : `${label}=`;
}

function lowerNodeName(argument: string): string {
  return argument.startsWith('--hostname-override=') ? argument.toLowerCase() : argument;
}

/** `read-only` leaves the hosts and the cluster as they are. It may still write on this machine. */
export type Effect = 'read-only' | 'destructive';

/** What each operation may do, for a program that grants or gates them by name. */
export const EFFECTS = {
  apply: 'destructive',
  applyHelm: 'destructive',
  applyManifests: 'destructive',
  backup: 'read-only',
  configStatus: 'read-only',
  createToken: 'destructive',
  drift: 'read-only',
  editConfig: 'destructive',
  fetchKubeconfig: 'read-only',
  history: 'read-only',
  install: 'destructive',
  kubectl: 'destructive',
  logs: 'read-only',
  plan: 'read-only',
  planReset: 'read-only',
  preflight: 'read-only',
  pullCache: 'read-only',
  reboot: 'destructive',
  recover: 'destructive',
  render: 'read-only',
  reset: 'destructive',
  restart: 'destructive',
  restore: 'destructive',
  saveKubeconfig: 'read-only',
  status: 'read-only',
  supportBundle: 'read-only',
  upgrade: 'destructive',
  wait: 'read-only',
} as const satisfies Record<string, Effect>;

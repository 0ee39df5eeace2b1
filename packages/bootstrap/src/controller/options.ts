import type { ReleaseOptions } from '../node/releases.js';

export type ControllerEvent =
  | { type: 'started'; healthPort?: number }
  | { type: 'leading' }
  | { type: 'ready'; subject: string }
  | { type: 'waiting' | 'problem'; subject: string; message: string };

export interface ControllerOptions extends ReleaseOptions {
  /** A path. Default: as kubectl finds it, else the pod's service account. */
  kubeconfig?: string;
  /** Default: all namespaces. */
  namespace?: string;
  /** Default: the kubeconfig's, or the pod's. */
  leaseNamespace?: string;
  /** How long a killed leader is waited for. Default: 15 seconds. */
  leaseDurationMs?: number;
  /** Default: an hour. */
  tokenLifetimeMs?: number;
  health?: { host: string; port: number };
  onEvent?: (event: ControllerEvent) => void;
}

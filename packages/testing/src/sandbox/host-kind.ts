import type { SandboxHost } from './state.js';

/** What differs between containers and virtual machines. */
export interface HostKind {
  /** The address at which this machine serves files. */
  readonly gateway: string;
  /** The program and arguments that run a command on the host as root. */
  commandLine(host: SandboxHost, command: readonly string[]): [program: string, args: string[]];
  /** Resolves once sshd answers. */
  start(host: SandboxHost): Promise<void>;
  /** Cuts the power. */
  stop(host: SandboxHost): Promise<void>;
  /** Replaces it by a bare one, and resolves once sshd answers. */
  rebuild(host: SandboxHost): Promise<void>;
  /** Removes the hosts, and the sandbox's files. */
  remove(): Promise<void>;
}

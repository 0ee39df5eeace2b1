export { sandboxProblem } from './sandbox/container-engine.js';
export type { Init } from './sandbox/image.js';
export { removeSandbox } from './sandbox/removal.js';
export { openSandbox, type ExecResult, type HostRef, type Sandbox } from './sandbox/sandbox.js';
export { startSandbox, type SandboxOptions } from './sandbox/start.js';
export type { SandboxHost } from './sandbox/state.js';
export type { StandInFaults } from './stand-in/build.js';

/** An image that pods can run on offline hosts. By default it sleeps until it is told to stop. */
export const POD_IMAGE = 'sandbox.local/busybox:1';

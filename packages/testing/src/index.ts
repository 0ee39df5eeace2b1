export { startMachine, type MachineOptions } from './machine/start.js';
export { allowCgroupV1, type ClusterSpec } from './sandbox/cgroup-v1.js';
export { sandboxProblem } from './sandbox/container-engine.js';
export type { Init } from './sandbox/image.js';
export { removeSandbox } from './sandbox/removal.js';
export { openSandbox, type ExecResult, type HostRef, type Sandbox } from './sandbox/sandbox.js';
export { startSandbox, type SandboxOptions } from './sandbox/start.js';
export type { SandboxHost } from './sandbox/state.js';
export { POD_IMAGE, type StandInFaults } from './stand-in/build.js';

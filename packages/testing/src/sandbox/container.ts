import { hostKey, loginKey } from './keys.js';
import { awaitSsh } from './network.js';
import { isInstalled, run } from './programs.js';
import { sandboxId, sandboxPaths, type SandboxHost, type SandboxState } from './state.js';

const BOOT_TIMEOUT_MS = 120_000;

/** Enough for k0s to run pods. Unlike a privileged container, a host has none of the machine's devices. */
const CAPABILITIES = [
  'AUDIT_WRITE',
  'DAC_READ_SEARCH',
  'IPC_LOCK',
  'MKNOD',
  'NET_ADMIN',
  'NET_RAW',
  'SYS_ADMIN',
  'SYS_BOOT',
  'SYS_CHROOT',
  'SYS_NICE',
  'SYS_PTRACE',
];

export function containerName(state: SandboxState, host: SandboxHost): string {
  return `${sandboxId(state.dir)}-${host.name}`;
}

export async function createContainer(state: SandboxState, host: SandboxHost): Promise<void> {
  const id = sandboxId(state.dir);
  const env = {
    SANDBOX_ADDRESS: host.address,
    SANDBOX_HOST_KEY: (await hostKey(state.dir, host.name)).privateKey,
    SANDBOX_LOGIN_KEY: (await loginKey(state.dir)).publicKey,
    SANDBOX_LATENCY_MS: String(state.latencyMs),
    SANDBOX_ONLINE: state.online ? 'yes' : '',
  };
  const flags = [
    '--detach',
    '--pull=never',
    `--name=${containerName(state, host)}`,
    `--label=k0sway.sandbox=${id}`,
    `--hostname=${host.name}`,
    `--network=${id}`,
    `--ip=${host.address}`,
    // With a new one at each start, its neighbours would miss it until their ARP entries expire.
    `--mac-address=${macAddress(host)}`,
    `--publish=127.0.0.1:${host.port}:22`,
    ...(host.apiPort ? [`--publish=127.0.0.1:${host.apiPort}:6443`] : []),
    ...Object.keys(env).map((name) => `--env=${name}`),
    ...CAPABILITIES.map((name) => `--cap-add=${name}`),
    '--security-opt=seccomp=unconfined',
    '--security-opt=apparmor=unconfined',
    '--security-opt=label=disable',
    '--cgroupns=private',
    '--pids-limit=-1',
    // Podman's defaults exceed some machines' hard limits.
    '--ulimit=nofile=20000:20000',
    '--ulimit=nproc=20000:20000',
    // containerd cannot put an overlay on the container's own overlay.
    '--volume=/var/lib',
    ...(state.bundled ? [`--volume=${sandboxPaths(state.dir).bundles}:/mnt/sandbox-bundles:ro`] : []),
    '--tmpfs=/run:exec,mode=755',
    // A reboot ends init with a signal.
    '--restart=on-failure',
    // crun refuses hybrid control groups.
    ...(state.engine === 'podman' && isInstalled('runc') ? ['--runtime=runc'] : []),
    // Else the machine's proxy variables are passed in.
    ...(state.engine === 'podman' ? ['--http-proxy=false'] : []),
  ];
  await run(state.engine, ['run', ...flags, state.image, '/usr/lib/sandbox/boot.sh'], { env });
}

function macAddress({ address }: SandboxHost): string {
  return ['02:00', ...address.split('.').map((part) => Number(part).toString(16).padStart(2, '0'))].join(':');
}

export async function startContainer(state: SandboxState, host: SandboxHost): Promise<void> {
  await run(state.engine, ['start', containerName(state, host)]);
}

export async function stopContainer(state: SandboxState, host: SandboxHost): Promise<void> {
  await run(state.engine, ['stop', '-t', '0', containerName(state, host)]);
}

export async function removeContainer(state: SandboxState, host: SandboxHost): Promise<void> {
  const now = state.engine === 'podman' ? ['--time=0'] : [];
  await run(state.engine, ['rm', '--force', '--volumes', ...now, containerName(state, host)]);
}

export async function listContainers(state: SandboxState): Promise<string[]> {
  const filter = `--filter=label=k0sway.sandbox=${sandboxId(state.dir)}`;
  return (await run(state.engine, ['ps', '--all', filter, '--format={{.Names}}'])).split('\n');
}

/** The engine's arguments that run a command on a host as root, in a login's environment. */
export function execArguments(state: SandboxState, host: SandboxHost, command: readonly string[]): string[] {
  const busybox = state.init === 'openrc' ? '/usr/lib/sandbox/applets:' : '';
  const path = `PATH=${busybox}/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin`;
  return ['exec', '--interactive', containerName(state, host), 'env', '-i', path, 'HOME=/root', ...command];
}

export async function waitForSsh(
  state: SandboxState,
  host: SandboxHost,
  signal?: AbortSignal,
): Promise<void> {
  const hint = 'Check that this machine lets containers run an init system.';
  await awaitSsh(host, { bootMs: BOOT_TIMEOUT_MS, answerMs: 500 + state.latencyMs, hint, signal });
}

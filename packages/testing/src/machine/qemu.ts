import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { K0swayError } from '@k0sway/secrets';
import { execa } from 'execa';
import { join as joinWords } from 'shlex';
import type { HostKind } from '../sandbox/host-kind.js';
import { hostKey, loginKey } from '../sandbox/keys.js';
import { awaitSsh } from '../sandbox/network.js';
import { run } from '../sandbox/programs.js';
import { sandboxPaths, type SandboxHost } from '../sandbox/state.js';
import type { MachineKind } from './disk.js';

export const EMULATORS = {
  amd64: { program: 'qemu-system-x86_64', board: ['-machine', 'q35', '-cpu', 'Westmere'], console: 'ttyS0' },
  arm64: {
    program: 'qemu-system-aarch64',
    board: ['-machine', 'virt', '-cpu', 'cortex-a72'],
    console: 'ttyAMA0',
  },
};
const BOOT_TIMEOUT_MS = 600_000;

/** One emulated machine, which ends with this process. `disk` is the folder that `ensureDisk` gave. */
export class Machine implements HostKind {
  readonly gateway = '127.0.0.1';
  #cutPower: (() => Promise<unknown>) | undefined;
  readonly #paths: ReturnType<typeof sandboxPaths>;

  constructor(
    private readonly dir: string,
    private readonly kind: MachineKind,
    private readonly disk: string,
  ) {
    this.#paths = sandboxPaths(dir);
  }

  commandLine({ port }: SandboxHost, command: readonly string[]): [program: string, args: string[]] {
    const { key, knownHosts } = this.#paths;
    const options = ['BatchMode=yes', 'IdentitiesOnly=yes', `UserKnownHostsFile="${knownHosts}"`];
    const login = ['-F', 'none', '-i', key, '-p', String(port), ...options.flatMap((each) => ['-o', each])];
    return ['ssh', [...login, 'root@127.0.0.1', joinWords(['env', ...command])]];
  }

  async start(host: SandboxHost): Promise<void> {
    if (this.#cutPower) return;
    const emulator = execa('setpriv', ['--pdeathsig=KILL', ...this.#emulatorCommand(host)], {
      cwd: this.#paths.own,
      stdin: 'ignore',
      reject: false,
    });
    this.#cutPower = () => (emulator.kill('SIGKILL'), emulator);
    const ended = new AbortController();
    void emulator.then(({ stderr }) =>
      ended.abort(new K0swayError('sandbox-host-down', `The emulator of ${host.name} ended: ${stderr}`)),
    );
    const hint = `Its console is in ${join(this.#paths.own, 'console.log')}.`;
    await awaitSsh(host, { bootMs: BOOT_TIMEOUT_MS, answerMs: 3000, hint, signal: ended.signal }).finally(
      () => ended.signal.throwIfAborted(),
    );
  }

  async stop(): Promise<void> {
    await this.#cutPower?.();
    this.#cutPower = undefined;
  }

  async rebuild(host: SandboxHost): Promise<void> {
    await this.stop();
    const base = ['-b', join(this.disk, 'root.img'), '-F', 'raw'];
    await run('qemu-img', ['create', '-f', 'qcow2', ...base, 'root.qcow2'], { cwd: this.#paths.own });
    await this.#writeSeed(host);
    await this.start(host);
  }

  async remove(): Promise<void> {
    await this.stop();
    await rm(this.#paths.clusterFile, { force: true });
    await rm(this.#paths.own, { recursive: true, force: true });
  }

  /** What `machine/boot-machine.sh` unpacks at the first boot. */
  async #writeSeed({ name, address }: SandboxHost): Promise<void> {
    const files = {
      'etc/hostname': name,
      'etc/hosts': `127.0.0.1 localhost\n${address} ${name}`,
      'etc/resolv.conf': `nameserver ${address}`,
      'etc/ssh/authorized_keys': (await loginKey(this.dir)).publicKey,
      'etc/ssh/ssh_host_ed25519_key': (await hostKey(this.dir, name)).privateKey,
      'etc/sandbox/address': address,
    };
    const seed = join(this.#paths.own, 'seed');
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(join(seed, path)), { recursive: true });
      await writeFile(join(seed, path), `${text}\n`, { mode: path.endsWith('_key') ? 0o600 : 0o644 });
    }
    await run('tar', ['-cf', '../seed.tar', ...Object.keys(files)], { cwd: seed });
  }

  #emulatorCommand({ name, address, port, apiPort }: SandboxHost): string[] {
    const { program, board, console } = EMULATORS[this.kind.arch];
    const selinux = this.kind.selinux ? 'security=selinux enforcing=1' : 'selinux=0';
    // mitigations=off spares the emulator much work.
    const boot = `root=/dev/nvme0n1 rootwait rw console=${console} systemd.hostname=${name} mitigations=off ${selinux}`;
    const forwards = `hostfwd=tcp:127.0.0.1:${port}-${address}:22,hostfwd=tcp:127.0.0.1:${apiPort}-${address}:6443`;
    return [
      ...[program, ...board, '-accel', 'tcg', '-smp', '2', '-m', '3072', '-nodefaults', '-display', 'none'],
      ...['-serial', 'file:console.log', '-kernel', join(this.disk, 'kernel'), '-append', boot],
      ...['-device', 'nvme,serial=sandbox'],
      ...['-drive', 'id=root,if=none,file=root.qcow2', '-device', 'nvme-ns,drive=root,nsid=1'],
      ...['-drive', 'id=seed,if=none,format=raw,file=seed.tar', '-device', 'nvme-ns,drive=seed,nsid=2'],
      // With restrict=on, nothing that the machine sends leaves the emulator.
      ...[
        '-netdev',
        `user,id=net,restrict=on,ipv6=off,${forwards}`,
        '-device',
        'virtio-net-pci,netdev=net,romfile=',
      ],
    ];
  }
}

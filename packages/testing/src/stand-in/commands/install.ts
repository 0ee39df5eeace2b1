import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Arguments } from '../arguments.js';
import { loadConfig } from '../config.js';
import { readText } from '../files.js';
import { log } from '../output.js';
import { findRunning, RUN_DIR } from '../service/running.js';
import { openRcScript, serviceArguments, systemdUnit } from './unit.js';

const SERVICES = ['k0scontroller', 'k0sworker'];

const hasSystemd = (): boolean => existsSync('/run/systemd/system');

function unitPath(service: string): string {
  return hasSystemd() ? `/etc/systemd/system/${service}.service` : `/etc/init.d/${service}`;
}

function execute(program: string, ...args: string[]): void {
  execFileSync(program, args, { stdio: 'pipe' });
}

export function install(args: Arguments): void {
  const role = args.words[1] ?? '';
  if (process.getuid?.() !== 0) throw new Error('this command must be run as root');
  const service = {
    // The parent is the executable that carries this script.
    binary: readlinkSync(`/proc/${process.ppid}/exe`),
    args: serviceArguments(role, args),
    environment: args.flags.get('env') ?? [],
  };
  if (role === 'controller') loadConfig(args.value('config'));
  const name = `k0s${role}`;
  const path = unitPath(name);
  if (existsSync(path) && !args.isOn('force')) {
    throw new Error(`failed to install ${role} service: Init already exists: ${path}`);
  }
  rmSync(path, { force: true });
  if (hasSystemd()) {
    writeFileSync(path, systemdUnit(service), { mode: 0o644 });
    execute('systemctl', 'enable', name);
  } else {
    writeFileSync(path, openRcScript(service), { mode: 0o755 });
    execute('rc-update', 'add', name, 'default');
  }
}

export function startOrStop({ words: [verb = ''] }: Arguments): void {
  const name = SERVICES.find((service) => existsSync(unitPath(service)));
  if (!name) throw new Error('k0s has not been installed as a service');
  if (verb === 'start' && findRunning()) throw new Error('already running');
  if (verb === 'stop' && !findRunning()) throw new Error('already stopped');
  if (hasSystemd()) execute('systemctl', verb, name);
  else execute('rc-service', name, verb);
}

/** Leaves what k0s leaves: the binary, /etc/k0s, the Node and the membership of etcd. */
export function reset(args: Arguments): void {
  if (findRunning()) throw new Error('k0s seems to be running, please stop k0s before reset');
  for (const name of SERVICES.filter((service) => existsSync(unitPath(service)))) {
    if (hasSystemd()) execute('systemctl', 'disable', name);
    else rmSync(`/etc/runlevels/default/${name}`, { force: true });
    rmSync(unitPath(name));
  }
  if (hasSystemd()) execute('systemctl', 'daemon-reload');

  const mounts = readText('/proc/mounts')
    .split('\n')
    .map((line) => line.split(' ')[1]?.replaceAll('\\040', ' ') ?? '');
  const folders = [...new Set([args.kubeletRootDir, args.dataDir, RUN_DIR])];
  for (const point of [...mounts].reverse()) {
    if (folders.some((folder) => point.startsWith(`${folder}/`))) execute('umount', '-l', point);
  }
  for (const folder of folders) {
    const isMountPoint = mounts.includes(folder) && existsSync(folder);
    const doomed = isMountPoint ? readdirSync(folder).map((name) => join(folder, name)) : [folder];
    for (const path of doomed) rmSync(path, { recursive: true, force: true });
  }
  log('warning', 'To ensure a full reset, a node reboot is recommended.');
}

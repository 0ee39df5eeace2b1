import { Arguments } from './arguments.js';
import type { Build } from './build.js';
import { backup, restore } from './commands/backup.js';
import { adminKubeconfig, createToken, invalidateToken } from './commands/credentials.js';
import { leave, listMembers } from './commands/etcd.js';
import { install, reset, startOrStop } from './commands/install.js';
import { status } from './commands/status.js';
import { loadConfig } from './config.js';
import { failOnRequest, withHostFaults } from './faults.js';
import { kubectl } from './kubectl/kubectl.js';
import { messageOf, print } from './output.js';
import { runController } from './service/controller.js';
import { runWorker } from './service/kubelet.js';
import { etcdVersion, kubernetesVersion } from './versions.js';

/** Put in front of the bundle when a binary is made. */
declare const STAND_IN_BUILD: Build;

const COMMANDS: Readonly<Record<string, (args: Arguments, build: Build) => unknown>> = {
  backup,
  'config validate': (args) => loadConfig(args.value('config')),
  controller: runController,
  'etcd leave': leave,
  'etcd member-list': listMembers,
  'install controller': install,
  'install worker': install,
  'kubeconfig admin': adminKubeconfig,
  kubectl,
  reset,
  restore,
  start: startOrStop,
  status,
  stop: startOrStop,
  'token create': createToken,
  'token invalidate': invalidateToken,
  version,
  worker: runWorker,
};

function version(args: Arguments, build: Build): void {
  const versions = { k0s: build.version, kubernetes: kubernetesVersion(build), etcd: etcdVersion(build) };
  print(args.isOn('json') ? JSON.stringify(versions, null, 3) : build.version);
}

async function main(): Promise<void> {
  const args = new Arguments(process.argv.slice(2));
  const build = withHostFaults(STAND_IN_BUILD);
  const [first = '', second] = args.words;
  const command = COMMANDS[`${first} ${second}`] ?? COMMANDS[first];
  if (!command) throw new Error(`the stand-in has no command "${args.words.join(' ')}"`);
  failOnRequest(build, args.words);
  await command(args, build);
}

main().catch((error: unknown) => {
  process.stderr.write(`Error: ${messageOf(error)}\n`);
  process.exit(1);
});

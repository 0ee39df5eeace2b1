import { hostname } from 'node:os';
import { timestamp, type Node, type Taint } from '../api/object.js';
import { Arguments } from '../arguments.js';
import type { Build } from '../build.js';
import { ownAddress } from '../config.js';
import { readText } from '../files.js';
import { isAtLeast, kubernetesVersion } from '../versions.js';

const PRESSURES = ['MemoryPressure', 'DiskPressure', 'PIDPressure'];

function kubeletArguments(args: Arguments): Arguments {
  return new Arguments(args.value('kubelet-extra-args')?.split(/\s+/) ?? []);
}

export function nodeName(args: Arguments): string {
  return (kubeletArguments(args).value('hostname-override') ?? hostname()).toLowerCase();
}

/** The Node as the kubelet first registers it. Only then do its labels and taints count. */
export function newNode(args: Arguments, build: Build): Node {
  const name = nodeName(args);
  const isController = args.words[0] === 'controller';
  const labels = [`kubernetes.io/hostname=${name}`, 'kubernetes.io/os=linux', ...args.list('labels')];
  const taints = args.list('taints');
  if (isController) labels.push('node.k0sproject.io/role=control-plane');
  if (isController && !args.isOn('single') && !args.isOn('no-taints')) {
    taints.push(`node-role.kubernetes.io/${isAtLeast(build, 33) ? 'control-plane' : 'master'}:NoSchedule`);
  }
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: {
      name,
      labels: Object.fromEntries(labels.map((label) => label.split('=') as [string, string])),
    },
    spec: taints.length > 0 ? { taints: taints.map(parseTaint) } : {},
    status: nodeStatus(args, build, false),
  };
}

/** Scripts match on `"type":"Ready","status":"True"`, so the fields keep the API server's order. */
export function nodeStatus(args: Arguments, build: Build, isReady: boolean): Node['status'] & object {
  const times = { lastHeartbeatTime: timestamp(), lastTransitionTime: timestamp() };
  const ready = isReady
    ? { status: 'True', ...times, reason: 'KubeletReady', message: 'kubelet is posting ready status' }
    : {
        status: 'False',
        ...times,
        reason: 'KubeletNotReady',
        message: 'container runtime network not ready',
      };
  const status = {
    conditions: [
      ...PRESSURES.map((type) => ({ type, status: 'False', ...times })),
      { type: 'Ready', ...ready },
    ],
    addresses: [
      { type: 'InternalIP', address: kubeletArguments(args).list('node-ip')[0] ?? ownAddress() },
      { type: 'Hostname', address: nodeName(args) },
    ],
    nodeInfo: {
      machineID: readText('/etc/machine-id').trim(),
      bootID: readText('/proc/sys/kernel/random/boot_id').trim(),
      kubeletVersion: `v${kubernetesVersion(build)}+k0s`,
      operatingSystem: 'linux',
    },
  };
  return status;
}

function parseTaint(text: string): Taint {
  const [, key, value, effect] = /^([^=:]+)(?:=([^:]*))?:(\w+)$/.exec(text) ?? [];
  if (!key || !effect) throw new Error(`invalid taint spec: ${text}`);
  return { key, value, effect };
}

import { posix } from 'node:path';
import { type Cluster, writeYaml } from '@k0sway/config';
import { isSensitive } from '@k0sway/secrets';
import { dataArtifact, ownFile, type WantedFile } from '../artifacts/artifact.js';
import { NODE_PATHS } from '../artifacts/node-paths.js';
import type { Target } from './declaration.js';
import {
  backupTexts,
  firewallTexts,
  lines,
  type ProxySetting,
  proxyTexts,
  type Texts,
} from './node-services.js';

interface Surroundings extends ProxySetting {
  backups: Cluster['backups'];
}

/** The text files that stand for the host's `node` block and the backup schedule. */
export function nodeFiles(target: Target, surroundings: Surroundings): WantedFile[] {
  const texts = {
    ...kernelTexts(target),
    ...firewallTexts(target),
    ...cniTexts(target),
    ...proxyTexts(target, surroundings),
    ...crictlTexts(target),
    ...backupTexts(target, surroundings.backups),
  };
  return Object.entries(texts).map(([destination, text]) =>
    ownFile(destination, isSensitive(text) ? 0o600 : 0o644, dataArtifact(posix.basename(destination), text)),
  );
}

function kernelTexts({ host }: Target): Texts {
  const { kernelModules = [], sysctls = {} } = host.node ?? {};
  const settings = Object.entries(sysctls).map(([name, value]) => `${name} = ${value}`);
  const texts: Texts = {};
  if (kernelModules.length > 0) texts[NODE_PATHS.modules] = lines(...kernelModules);
  if (settings.length > 0) texts[NODE_PATHS.sysctls] = lines(...settings.sort());
  return texts;
}

/** With no subnet to give, the plan is refused, and drift still finds these files missing. */
function cniTexts({ podSubnet, whyNoSubnet }: Target): Texts {
  if (!podSubnet && !whyNoSubnet) return {};
  const bridge = {
    name: 'bridge',
    type: 'bridge',
    bridge: 'cnio0',
    isGateway: true,
    ipMasq: true,
    hairpinMode: true,
    ipam: { type: 'host-local', ranges: [[{ subnet: podSubnet }]], routes: [{ dst: '0.0.0.0/0' }] },
  };
  return {
    [NODE_PATHS.cniBridge]: cniConfig(bridge),
    [NODE_PATHS.cniLoopback]: cniConfig({ name: 'lo', type: 'loopback' }),
  };
}

function cniConfig(network: object): string {
  return lines(JSON.stringify({ cniVersion: '0.4.0', ...network }, null, 2));
}

function crictlTexts({ host, install }: Target): Texts {
  if (!host.node?.crictl) return {};
  const stated = install.flags['cri-socket']?.at(-1)?.replace(/^remote:/, '');
  const socket = stated ?? 'unix:///run/k0s/containerd.sock';
  return { [NODE_PATHS.crictlConfig]: writeYaml({ 'runtime-endpoint': socket, 'image-endpoint': socket }) };
}

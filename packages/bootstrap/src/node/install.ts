import { posix } from 'node:path';
import { describeInstall, type Install } from '@k0sway/config';
import type { Owner } from '../resources/cluster-api.js';
import type { BootstrapConfig } from '../resources/config.js';

const MACHINE_LABEL = 'k0smotron.io/machine-name';
const LONGEST_LABEL_VALUE = 63;

/** The machines of a pool share their data, so they cannot take a name from it. */
export function machineNameOf(owner: Owner | undefined): string | undefined {
  return owner?.kind === 'Machine' ? owner.name : undefined;
}

export function installOf(config: BootstrapConfig, owner: Owner | undefined, joins: boolean): Install {
  const { args, spec, role, metadata } = config;
  const machine = machineNameOf(owner);
  const folder = spec.workingDir ?? '/etc';
  const labelled = machine && machine.length <= LONGEST_LABEL_VALUE && args.role !== 'controller';
  const labels = labelled
    ? { labels: [`${MACHINE_LABEL}=${machine}`, ...(args.flags.labels ?? [])] }
    : undefined;
  const autopilot = machine && role === 'controller' ? { AUTOPILOT_HOSTNAME: metadata.name } : undefined;
  const host = {
    ...args,
    hostname: args.hostname ?? (spec.useSystemHostname ? undefined : machine),
    installPath: spec.k0sInstallDir && posix.join(spec.k0sInstallDir, 'k0s'),
    configPath: args.configPath ?? posix.join(folder, 'k0s.yaml'),
    tokenPath: args.tokenPath ?? posix.join(folder, 'k0s.token'),
    flags: { ...args.flags, ...labels },
    environment: { ...autopilot, ...args.environment },
  };
  return describeInstall(host, { joins, dynamicConfig: args.dynamicConfig ?? true });
}

import type { Cluster } from '@k0sway/config';
import * as engine from '@k0sway/engine';
import { expect } from 'vitest';
import { patiently, REAL, VERSIONS } from './environment.js';
import { sandboxDropIn } from './fixtures.js';
import type { Json, Testbed } from './testbed.js';

export interface Operation {
  /** Brings the cluster, and its file, to where the operation begins. */
  arrange(bed: Testbed): Promise<unknown>;
  /** The same thing as a command and as a call. */
  words(bed: Testbed): string[];
  call(cluster: Cluster, options: engine.ApplyOptions, bed: Testbed): Promise<unknown>;
  /** Whether there is a quorum to keep. */
  serving: boolean;
}

/** A cluster climbs these one upgrade at a time, and is built anew at the top. */
const LADDER = REAL
  ? [VERSIONS.old, VERSIONS.new]
  : [30, 31, 32, 33, 34].map((minor) => `v1.${minor}.9+k0s.0`);

const applying = {
  words: () => ['apply'],
  call: (cluster: Cluster, options: engine.ApplyOptions) => engine.apply(cluster, options),
  serving: true,
};

async function useRung(bed: Testbed, rung: number) {
  const version = LADDER[rung]!;
  bed.use(
    version,
    await (REAL ? bed.binary(rung === 0 ? 'old' : 'new') : bed.sandbox.standInBinary(version)),
  );
}

async function whole(bed: Testbed) {
  bed.spec.hosts.forEach((host: Json) => delete host.reset);
  if (!bed.converged) await bed.ok('apply');
}

/** Each runs on three controllers and two workers. */
export const OPERATIONS: Record<string, Operation> = {
  install: { ...applying, serving: false, arrange: (bed) => bed.ok('reset', '--yes') },

  upgrade: {
    ...applying,
    async arrange(bed) {
      const rung = () => LADDER.indexOf(bed.spec.k0s.version);
      if (rung() < 0 || rung() === LADDER.length - 1) {
        await bed.ok('reset', '--yes');
        await useRung(bed, 0);
        for (const host of bed.spec.hosts) delete host.files;
        bed.converged = false;
      }
      await whole(bed);
      await useRung(bed, rung() + 1);
      if (bed.spec.k0s.version.startsWith('v1.36.'))
        for (const worker of bed.spec.hosts.slice(3)) worker.files = [sandboxDropIn()];
    },
  },

  reconfiguration: {
    ...applying,
    async arrange(bed) {
      await whole(bed);
      const round = String(Number(bed.spec.hosts[0].environment?.ROUND ?? 0) + 1);
      bed.spec.k0s.config.spec.scheduler = { extraArgs: { v: round } };
      for (const host of bed.spec.hosts) host.environment = { ROUND: round };
      bed.spec.hosts[3].files = [
        { data: round, dst: '/var/lib/plain' },
        { data: round, dst: '/var/lib/read', restart: true },
      ];
    },
  },

  removal: {
    ...applying,
    async arrange(bed) {
      await whole(bed);
      const server = await bed.sh(bed.names[3]!, 'grep server: /var/lib/k0s/kubelet.conf');
      const followed = bed.names.find((name) => server.includes(`${bed.sandbox.host(name).address}:`))!;
      bed.host(followed).reset = bed.spec.hosts[4].reset = true;
    },
  },

  restart: {
    arrange: whole,
    words: () => ['restart'],
    call: (cluster, options) => engine.restart(cluster, options),
    serving: true,
  },

  reboot: {
    arrange: whole,
    words: () => ['reboot'],
    call: (cluster, options) => engine.reboot(cluster, options),
    serving: true,
  },

  recovery: {
    serving: false,
    words: (bed) => ['recover', '--from', bed.names[2]!, '--yes'],
    call: (cluster, options, bed) =>
      engine.recover(cluster, { ...options, from: bed.names[2]!, allowDestructive: true }),
    async arrange(bed) {
      await whole(bed);
      await Promise.all([
        bed.sandbox.rebuild(bed.names[0]!),
        bed.sh(bed.names[1]!, 'systemctl stop k0scontroller'),
      ]);
      await expect.poll(async () => (await bed.run('status')).hosts[2].apiReady, patiently).toBe(false);
    },
  },
};

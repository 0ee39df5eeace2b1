import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, it } from 'vitest';
import { DEFAULT_COMPONENTS, patiently, RELEASES } from '../support/environment.js';
import { manifest, pod, sandboxDropIn } from '../support/fixtures.js';
import { startRegistry } from '../support/registry.js';
import { scenario } from '../support/scenario.js';
import { type Json, type Testbed } from '../support/testbed.js';
import { deployment, deployPair, expectClusterToServe, on } from '../support/workloads.js';

const WORKERS = ['worker-1', 'worker-2'];
/** No resolver knows this name, so only the mirror can serve it. */
const REGISTRY = 'images.invalid';

function mirrorFiles(url: string, version: string) {
  const [format, plugin] = /^v1\.3[0-5]\./.test(version)
    ? [2, 'io.containerd.grpc.v1.cri']
    : [3, 'io.containerd.cri.v1.images'];
  return [
    {
      dst: `/etc/k0s/certs.d/${REGISTRY}/hosts.toml`,
      data: `[host."${url}"]\ncapabilities = ["pull", "resolve"]\n`,
    },
    {
      dst: '/etc/k0s/containerd.d/mirror.toml',
      data: `version = ${format}\n[plugins."${plugin}".registry]\nconfig_path = "/etc/k0s/certs.d"\n`,
    },
    ...(format === 3 ? [sandboxDropIn()] : []),
  ];
}

/** Keeps each worker pulling an image while the work runs. */
async function whilePulling(bed: Testbed, work: () => Promise<unknown>) {
  let working = true;
  const pulling = (async () => {
    for (let turn = 0; working; turn++) {
      const words =
        'delete pod -l "app in (pull-worker-1, pull-worker-2)" --field-selector status.phase=Running';
      await bed.sandbox.exec(bed.names[turn % 3]!, `timeout 5 k0s kubectl ${words}`);
      await sleep(4000);
    }
  })();
  await work().finally(() => ((working = false), pulling));
}

scenario(
  'a default cluster with a registry mirror',
  { controllers: 3, workers: 2, k0s: RELEASES[0]?.path },
  (bed) => {
    let registry: Awaited<ReturnType<typeof startRegistry>>;
    const useMirror = (version: string) => {
      for (const name of WORKERS) bed.host(name).files = mirrorFiles(registry.url, version);
    };
    const expectBothToPull = async () => {
      registry.askedBy.clear();
      const addresses = new Set(WORKERS.map((name) => bed.sandbox.host(name).address));
      await whilePulling(bed, () => expect.poll(() => registry.askedBy, patiently).toEqual(addresses));
    };
    beforeAll(async () => void (registry = await startRegistry(bed)));

    it(`starts on ${RELEASES[0]?.version}`, async () => {
      useMirror(bed.spec.k0s.version);
      await bed.ok('apply');

      const pullers = WORKERS.map((name) => {
        const command = ['/busybox', 'sleep', '3600'];
        const puller = pod(`pull-${name}`, { image: `${REGISTRY}/busybox:1`, command, ...on(name) });
        puller.spec.containers[0].imagePullPolicy = 'Always';
        return deployment(puller);
      });
      await bed.sh(bed.via, 'k0s kubectl apply -f -', manifest(...pullers));
      await deployPair(bed);
      await expectBothToPull();
      await expectClusterToServe(bed);
    });

    it.each(RELEASES.slice(1))(
      'goes on to $version, and no pull misses the mirror',
      async ({ path, version }) => {
        bed.use(version, path);
        useMirror(version);

        await whilePulling(bed, () => bed.ok('apply'));

        expect(new Set(Object.values(await bed.runningVersions()))).toEqual(new Set([version]));
        await expectBothToPull();
        const { items } = await bed.get('/api/v1/namespaces/default/events?fieldSelector=reason=Failed');
        expect(items.map(({ message }: Json) => message).join('\n')).not.toContain(`https://${REGISTRY}`);
        await expectClusterToServe(bed);
        await bed.ok('drift');
      },
    );
  },
  DEFAULT_COMPONENTS,
);

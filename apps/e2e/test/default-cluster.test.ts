import { expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { DEFAULT_COMPONENTS, patiently, VERSIONS } from '../support/environment.js';
import { releaseFolder } from '../support/fixtures.js';
import { startSiteProxy } from '../support/site-proxy.js';
import { scenario } from '../support/scenario.js';
import { type Age, type Json, type Testbed } from '../support/testbed.js';
import { deployPair, expectClusterToServe } from '../support/workloads.js';

async function readyComponents(bed: Testbed): Promise<string[]> {
  const { items } = await bed.get('/api/v1/namespaces/kube-system/pods');
  const ready = items.filter(({ status }: Json) =>
    status.containerStatuses?.every(({ ready }: Json) => ready),
  );
  return ready.map(({ spec }: Json) => spec.containers[0].name).sort();
}

/** The version comes from the channel, and the binary and its digest from a mirror. */
function buildsFromInit(bed: Testbed, age: Age) {
  it('builds three controllers and two workers with every default component', async () => {
    const logins = bed.spec.hosts.map(({ ssh }: Json) => ssh);
    const { text } = await bed.ok(
      'init',
      '-C',
      '3',
      ...logins.map(({ address, port }: Json) => `${address}:${port}`),
    );
    bed.spec = parse(text).spec;
    bed.spec.hosts.forEach((host: Json, index: number) => (host.ssh = logins[index]));
    bed.spec.k0s.mirror = await bed.sandbox.serve(await releaseFolder(bed, age));
    const channel = await startSiteProxy(bed.dir, { 'docs.k0sproject.io/stable.txt': `${VERSIONS[age]}\n` });
    onTestFinished(channel.close);
    bed.env = { ...channel.env, NO_PROXY: bed.sandbox.gateway };

    await bed.ok('apply');

    // CoreDNS may still be spreading to the second node.
    const onEachNode = ['konnectivity-agent', 'kube-proxy', 'kube-router', 'nllb'].flatMap((name) => [
      name,
      name,
    ]);
    const ready = await readyComponents(bed);
    expect(ready).toContain('coredns');
    expect(ready.filter((name) => name !== 'coredns')).toEqual([...onEachNode, 'metrics-server'].sort());
    expect(new Set(Object.values(await bed.runningVersions()))).toEqual(new Set([VERSIONS[age]]));
  });

  it('a pod reaches a Service on the other node, and logs, exec and top work through each controller', async () => {
    await deployPair(bed);
    await expectClusterToServe(bed);
    expect((await bed.ok('apply')).steps).toEqual([]);
  });
}

const LAYOUT = { controllers: 3, workers: 2 };

scenario(
  `the file from init, on ${VERSIONS.old}`,
  LAYOUT,
  (bed) => buildsFromInit(bed, 'old'),
  DEFAULT_COMPONENTS,
);

scenario(
  `the file from init, on ${VERSIONS.new}`,
  LAYOUT,
  (bed) => {
    buildsFromInit(bed, 'new');
    const firstWorker = () => `127.0.0.1:${bed.sandbox.host('worker-1').port}`;

    it('a worker restarts while the controller that it joined through is stopped', async () => {
      await bed.sh('controller-1', 'systemctl stop k0scontroller');
      onTestFinished(async () => void (await bed.ok('apply')));
      const before = await bed.pids();

      await bed.ok('restart', '--host', firstWorker());

      expect((await bed.pids())['worker-1']).not.toBe(before['worker-1']);
    });

    it('a node is drained while the only other is cordoned, which leaves CoreDNS nowhere to go', async () => {
      await bed.patch('node worker-2', { spec: { unschedulable: true } });
      await bed.sh(
        'controller-1',
        'k0s kubectl -n kube-system delete pod -l k8s-app=kube-dns --field-selector spec.nodeName=worker-2',
      );
      await bed.ok('wait');
      const before = await bed.pids();

      await bed.ok('restart', '--host', firstWorker());

      expect((await bed.pids())['worker-1']).not.toBe(before['worker-1']);
      await bed.patch('node worker-2', { spec: { unschedulable: false } });
    });

    it('the API moves to another port, and the workers’ balancers follow', async () => {
      bed.spec.k0s.config.spec.api = { port: 8443 };

      await bed.ok('apply');

      await expectClusterToServe(bed);
      await bed.ok('drift');
    });
  },
  DEFAULT_COMPONENTS,
);

scenario(
  'several controllers with no balancer',
  { controllers: 2, workers: 2 },
  (bed) => {
    const balancing = () => bed.spec.k0s.config.spec.network.nodeLocalLoadBalancing;

    it('are warned of, and one of them reaches no pod', async () => {
      balancing().enabled = false;

      expect((await bed.ok('apply')).notices.join()).toContain("konnectivity's agents reach only one");

      await deployPair(bed);
      const logs = (name: string) => bed.sandbox.exec(name, 'timeout 10 k0s kubectl logs deploy/web');
      const answers = async () =>
        (await Promise.all(bed.names.slice(0, 2).map(logs))).map(({ stdout }) => stdout).sort();
      await expect.poll(answers, patiently).toEqual(['', 'serving\n']);
    });

    it('turning node-local balancing on mends that', async () => {
      balancing().enabled = true;

      await bed.ok('apply');

      await expectClusterToServe(bed);
    });
  },
  DEFAULT_COMPONENTS,
);

// How long the bootstrap provider takes over a backlog of configs, and how much memory it needs.
// Usage: node tools/bench/bootstrap.js [COUNT]
import { readFile } from 'node:fs/promises';
import { availableParallelism, loadavg } from 'node:os';
import {
  BOOTSTRAP_API,
  freePort,
  hasApiServer,
  Management,
  until,
} from '../../apps/e2e/support/bootstrap-management.js';

const [MOST_SECONDS, MOST_MEGABYTES] = [30, 300];
const count = Number(process.argv[2] ?? 500);
if (!hasApiServer) throw new Error('Set K0SWAY_TEST_KUBE_APISERVER and K0SWAY_TEST_ETCD.');

const management = new Management();
try {
  await management.start();
  const cluster = await management.addCluster('bench', await freePort());
  await management.addMachine('bench', 'K0sControllerConfig', 'first');
  const founding = management.startProvider();
  await until('the first controller', () => management.secret('first'));
  founding.child.kill();
  const workload = await management.startWorkload(cluster);
  await management.markInitialized(cluster);
  await Promise.all(
    Array.from({ length: count }, (_, index) =>
      management.addMachine('bench', 'K0sWorkerConfig', `worker-${index}`),
    ),
  );

  const start = performance.now();
  const provider = management.startProvider();
  await until('the configs', async () => new Set(provider.log.match(/worker-\d+ is ready/g)).size === count);
  const seconds = (performance.now() - start) / 1000;

  const configs = await management.api.get(`/apis/${BOOTSTRAP_API}/k0sworkerconfigs`);
  const ready = configs.items.filter(({ status }) => status?.ready).length;
  const tokens = (await workload.get('/api/v1/namespaces/kube-system/secrets')).items.length;
  const [, peak] = /VmHWM:\s*(\d+)/.exec(await readFile(`/proc/${provider.child.pid}/status`, 'utf8'));
  const megabytes = Math.round((peak * 1024) / 1e6);
  console.log({
    ready,
    tokens,
    seconds: Number(seconds.toFixed(1)),
    megabytes,
    cores: availableParallelism(),
    load: loadavg()[0],
  });
  const met = ready === count && tokens === count && seconds <= MOST_SECONDS && megabytes < MOST_MEGABYTES;
  process.exitCode = met ? 0 : 1;
} finally {
  await management.stop();
}

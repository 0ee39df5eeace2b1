import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadCluster } from '@k0sway/config';
import { openSandbox, POD_IMAGE, type Sandbox, sandboxProblem, startSandbox } from '@k0sway/testing';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { SLOW } from '../support/environment.js';

const problem = await sandboxProblem();
const leftOut = problem || !SLOW;
if (problem && process.env['CI']) throw new Error(problem);

const realK0s = process.env['K0SWAY_TEST_K0S'];
const scratch = await mkdtemp(join(tmpdir(), 'k0sway-sandbox-'));
afterAll(() => rm(scratch, { recursive: true }));

const patiently = { timeout: 120_000, interval: 250 };
const [first, second, third, worker] = ['controller-1', 'controller-2', 'controller-3', 'worker-1'];

async function sh(sandbox: Sandbox, host: string, script: string, input?: string) {
  const { exitCode, stdout, stderr } = await sandbox.exec(host, script, { input });
  if (exitCode !== 0) throw new Error(`${host}: ${script}: ${stderr}`);
  return stdout.trim();
}

function ssh(sandbox: Sandbox, user: string, host: string, command: string) {
  const options = [
    `UserKnownHostsFile=${sandbox.knownHostsFile}`,
    'StrictHostKeyChecking=yes',
    'BatchMode=yes',
    'IdentitiesOnly=yes',
  ];
  const flags = ['-F', '/dev/null', '-i', sandbox.keyPath, '-p', String(sandbox.host(host).port)];
  return execa('ssh', [...flags, ...options.map((option) => `-o${option}`), `${user}@127.0.0.1`, command], {
    reject: false,
  });
}

/** The containers and networks of a sandbox, the volumes of those containers, and every volume. */
async function inventory(sandbox: Sandbox) {
  const [engine, args] = sandbox.commandLine(sandbox.hosts[0]!, []);
  const id = /k0sway-\w+/.exec(args.join(' '))![0];
  const list = async (...words: string[]) => (await execa(engine, words, { lines: true })).stdout;
  const named = [
    ...(await list('ps', '-a', '--format={{.Names}}')),
    ...(await list('network', 'ls', '--format={{.Name}}')),
  ];
  const own = named.filter((name) => name.startsWith(id));
  const mounts = '--format={{range .Mounts}}{{.Name}}{{end}}';
  return {
    own,
    mounted: () => list('inspect', mounts, ...own.filter((name) => name !== id)),
    volumes: await list('volume', 'ls', '-q'),
  };
}

describe.skipIf(problem).each(['systemd', 'openrc'] as const)('hosts with %s', (init) => {
  let sandbox: Sandbox;
  const bootId = () => sh(sandbox, worker, 'cat /proc/sys/kernel/random/boot_id');
  beforeAll(async () => {
    sandbox = await startSandbox({ dir: join(scratch, init), controllers: 1, workers: 1, init });
    return () => sandbox.remove();
  });

  it('are bare and distinct, and the cluster file describes them', async () => {
    const identify =
      'hostname; cat /etc/machine-id /proc/sys/kernel/random/boot_id; sha256sum /etc/ssh/*_key';
    const facts = await Promise.all([first, worker].map((host) => sh(sandbox, host, identify)));
    expect(new Set(facts.join('\n').split('\n')).size).toBe(8);
    expect(await sh(sandbox, worker, 'ls -d /etc/k0s /var/lib/k0s /usr/local/bin/* || true')).toBe('');

    const { cluster, warnings } = await loadCluster({ paths: [sandbox.clusterFile] });
    expect(warnings).toEqual([]);
    expect(cluster.hosts.map(({ name }) => name)).toEqual([first, worker]);
    expect(cluster.options.kubeconfigServer).toBe(`https://127.0.0.1:${sandbox.host(first).apiPort}`);
  });

  it('give each login its own privilege', async () => {
    const probe = 'id -u; sudo -n id -u || echo no; doas -n id -u || echo no';
    const privileges = async (user: string) => (await ssh(sandbox, user, worker, probe)).stdout.split('\n');
    expect((await privileges('root'))[0]).toBe('0');
    expect((await privileges('ops')).slice(1)).toEqual(['0', 'no']);
    expect((await privileges('doas')).slice(1)).toEqual(['no', '0']);
    expect((await privileges('nobody-special')).slice(1)).toEqual(['no', 'no']);
  });

  it("have no router and none of the machine's disks or settings", async () => {
    expect(await sh(sandbox, worker, 'ip route | grep default')).toMatch(/^default via \S+\.254 dev eth0$/);
    expect(await sh(sandbox, worker, 'find /dev -type b')).toBe('');
    expect(
      await sh(
        sandbox,
        worker,
        'awk \'$2 == "/proc/sys" || $2 == "/sys" { print substr($4, 1, 2) }\' /proc/mounts',
      ),
    ).toBe('ro\nro');
  });

  it('fetch the files of a served folder, and no others', async () => {
    await mkdir(join(scratch, 'served'), { recursive: true });
    await writeFile(join(scratch, 'served/a+b'), 'inside');
    await writeFile(join(scratch, 'beside'), 'outside');
    const url = await sandbox.serve(join(scratch, 'served'));
    expect(await sh(sandbox, worker, `curl -fsS ${url}/a%2Bb`)).toBe('inside');
    await expect(sh(sandbox, worker, `curl -fsS ${url}/..%2Fbeside`)).rejects.toThrow('404');
  });

  it('keep their files over a reboot from outside or inside', async () => {
    await sh(sandbox, worker, 'echo kept >/var/lib/note');
    const ids = [await bootId()];
    await sandbox.stop(worker);
    expect((await ssh(sandbox, 'root', worker, 'true')).exitCode).toBe(255);
    await sandbox.start(worker);
    ids.push(await bootId());
    await ssh(sandbox, 'root', worker, 'reboot');
    await expect.poll(async () => new Set([...ids, await bootId()]).size, patiently).toBe(3);
    await expect
      .poll(async () => (await ssh(sandbox, 'root', worker, 'cat /var/lib/note')).stdout, patiently)
      .toBe('kept');
  });

  it('lose their connections on request', async () => {
    const session = ssh(sandbox, 'ops', worker, 'echo open; sleep 300');
    await once(session.stdout, 'data');
    await sandbox.cutSsh(worker);
    expect((await session).exitCode).toBe(255);
    expect((await ssh(sandbox, 'ops', worker, 'true')).exitCode).toBe(0);
  });

  it('run out of disk, and get it back', async () => {
    await sh(sandbox, worker, 'echo old >/var/lib/before');
    await sandbox.fillDisk(worker);
    await expect(sh(sandbox, worker, 'cp /bin/sh /usr/local/bin/big')).rejects.toThrow('No space left');
    await sh(sandbox, worker, 'mv /var/lib/before /var/lib/after');
    await sandbox.freeDisk(worker);
    expect(
      await sh(
        sandbox,
        worker,
        'cp /bin/sh /usr/local/bin/big; cat /var/lib/after; [ ! -e /var/lib/before ]',
      ),
    ).toBe('old');
  });

  it('are rebuilt with the same key, or a new one', async () => {
    await sh(sandbox, worker, 'touch /root/mark');
    await sandbox.rebuild(worker);
    expect(await ssh(sandbox, 'root', worker, 'ls /root')).toMatchObject({ exitCode: 0, stdout: '' });
    await sandbox.rebuild(worker, { newHostKey: true });
    expect((await ssh(sandbox, 'root', worker, 'true')).stderr).toContain('HAS CHANGED');
  });

  it('stay when the sandbox is started again with more hosts and latency', async () => {
    await sh(sandbox, first, 'touch /root/mark');
    const grown = await startSandbox({
      dir: sandbox.dir,
      controllers: 1,
      workers: 2,
      init,
      latencyMs: 20,
      keep: true,
    });
    expect(grown.hosts.slice(0, 2)).toEqual(sandbox.hosts);
    for (const host of [first, 'worker-2']) {
      // Behind the proxy, sshd has another port.
      expect((await ssh(grown, 'root', host, 'echo $SSH_CONNECTION')).stdout).toMatch(/ 2222$/);
    }
    expect(await sh(grown, first, 'ls /root')).toBe('mark');
  });

  it('run the stand-in as a service', async () => {
    const input = await readFile(await sandbox.standInBinary('1.33.4'));
    await sandbox.exec(first, 'cat >/usr/local/bin/k0s && chmod +x /usr/local/bin/k0s', { input });
    await sh(sandbox, first, 'k0s install controller --single && k0s start');
    await expect
      .poll(() => sh(sandbox, first, 'k0s kubectl get --raw /api/v1/nodes'), patiently)
      .toContain('"type":"Ready","status":"True"');
    const pid =
      init === 'systemd'
        ? 'systemctl show -p MainPID --value k0scontroller'
        : 'cat /run/openrc/options/k0scontroller/child_pid';
    expect(
      await sh(
        sandbox,
        first,
        `p=/proc/$(${pid}); $p/exe version; tr '\\0' ' ' <$p/cmdline; cd /var/lib/k0s/db; ls state.db`,
      ),
    ).toBe('v1.33.4+k0s.0\n/usr/local/bin/k0s controller --single=true state.db');
    await expect(sh(sandbox, first, 'k0s reset')).rejects.toThrow('seems to be running');
    expect(await sh(sandbox, first, 'k0s stop && k0s reset && ls /var/lib')).not.toContain('k0s');
  });
});

describe.skipIf(problem)('removal', () => {
  it('leaves nothing after a killed run', async () => {
    const dir = join(scratch, 'killed');
    const program = `import { startSandbox } from '@k0sway/testing';
      await startSandbox({ dir: process.argv[1], controllers: 1, workers: 1 });
      console.log('up'); setInterval(() => {}, 1000);`;
    const run = execa('node', ['--input-type=module', '-e', program, dir], { reject: false });
    await once(run.stdout, 'data');
    const sandbox = await openSandbox(dir);
    const before = await inventory(sandbox);
    expect(before.own).toHaveLength(3);
    const volumes = await before.mounted();
    expect(before.volumes.filter((name) => volumes.includes(name))).toHaveLength(2);

    run.kill('SIGKILL');
    await expect.poll(async () => (await inventory(sandbox)).own, patiently).toEqual([]);
    expect((await inventory(sandbox)).volumes.filter((name) => volumes.includes(name))).toEqual([]);
  });

  it('is left to `sandbox down` after `sandbox up`', async () => {
    const dir = join(scratch, 'kept');
    const program = `import { commands } from '@k0sway/testing/plugin';
      const [verb, ...args] = process.argv.slice(1);
      await commands['sandbox:' + verb].run(args, import.meta.resolve('@k0sway/testing/plugin'));`;
    const k0sway = (verb: string, ...args: string[]) =>
      execa('node', ['--input-type=module', '-e', program, verb, '--dir', dir, ...args], {
        input: 'typed',
        reject: false,
      });
    onTestFinished(async () => void (await k0sway('down')));

    const up = await k0sway('up', '--controllers=1', '--workers=0', '--json');
    expect(JSON.parse(up.stdout)).toMatchObject({ standIn: true, hosts: [{ name: first }] });
    const sandbox = await openSandbox(dir);
    expect(await k0sway('exec', first, '--', 'sh', '-c', 'cat; echo " $0"; exit 7', '--json')).toMatchObject({
      stdout: 'typed --json',
      exitCode: 7,
    });
    expect((await k0sway('exec', 'worker-9', '--', 'true')).exitCode).toBe(2);

    expect((await k0sway('down')).exitCode).toBe(0);
    expect((await inventory(sandbox)).own).toEqual([]);
    expect(existsSync(dir)).toBe(false);
  });
});

// The same steps run on real k0s when K0SWAY_TEST_K0S names a binary, which keeps the stand-in honest.
describe.skipIf(leftOut)(`a cluster built by hand, on ${realK0s ? 'real k0s' : 'the stand-in'}`, () => {
  let sandbox: Sandbox;
  let spec: object;
  let flags: string;
  const on = (host: string, script: string, input?: string) => sh(sandbox, host, script, input);
  const get = async (host: string, path: string) =>
    JSON.parse(await on(host, `k0s kubectl --request-timeout=5s get --raw '${path}'`));
  const readyz = (host: string) =>
    on(host, 'k0s kubectl --request-timeout=5s get --raw /readyz').catch(() => 'not ok');
  const members = async (host: string) =>
    Object.keys(JSON.parse(await on(host, 'k0s etcd member-list')).members).sort();
  const configMap = (name: string) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace: 'default' },
  });
  const configMaps = '/api/v1/namespaces/default/configmaps';

  async function startController(host: string, more = {}, token?: string) {
    const config = {
      apiVersion: 'k0s.k0sproject.io/v1beta1',
      kind: 'ClusterConfig',
      spec: { ...spec, ...more },
    };
    await on(host, 'mkdir -p /etc/k0s; cat >/etc/k0s/k0s.yaml', stringify(config));
    const joining = token ? '--token-file /etc/k0s/token' : '';
    const install = `k0s install controller --force ${flags} ${joining}`;
    await on(host, `cat >/etc/k0s/token; ${install} && systemctl restart k0scontroller`, token);
    await expect.poll(() => readyz(host), patiently).toBe('ok');
  }

  beforeAll(async () => {
    sandbox = await startSandbox({
      dir: join(scratch, 'cluster'),
      controllers: 3,
      workers: 1,
      k0s: realK0s,
    });
    const { cluster } = await loadCluster({ paths: [sandbox.clusterFile] });
    const { binary, flags: given } = cluster.hosts[0]!;
    spec = cluster.k0s.config!['spec'] as object;
    flags = `--disable-components=${given['disable-components']}`;
    const input = await readFile((binary as { path: string }).path);
    for (const host of sandbox.hosts)
      await sandbox.exec(host, 'install /dev/stdin /usr/local/bin/k0s', { input });
    return () => sandbox.remove();
  });

  it('rejects unknown fields in spec, but not below network', async () => {
    await expect(on(first, 'k0s config validate -c -', 'spec: {typo: 1}')).rejects.toThrow(
      'unknown field "typo"',
    );
    expect(await on(first, 'k0s config validate -c -', 'spec: {network: {typo: 1}, api: {typo: 1}}')).toBe(
      '',
    );
  });

  it('joins controllers and a worker, which runs a pod', async () => {
    await startController(first);
    const token = await on(first, 'k0s token create --role controller');
    await startController(second, {}, token);
    await startController(third, {}, token);
    expect(await members(third)).toEqual([first, second, third]);

    const install = 'k0s install worker --token-file /root/token --labels tier=web';
    await on(worker, `cat >/root/token; ${install} && k0s start`, await on(second, 'k0s token create'));
    await expect
      .poll(async () => (await get(first, '/api/v1/nodes?labelSelector=tier%3Dweb')).items.length, patiently)
      .toBe(1);
    expect(await on(worker, 'cat /var/lib/k0s/kubelet.conf')).toContain(
      `server: https://${sandbox.host(second).address}:6443`,
    );

    const pod = {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'p' },
      spec: { containers: [{ name: 'c', image: POD_IMAGE }] },
    };
    await expect
      .poll(() => on(third, 'k0s kubectl apply -f -', stringify(pod)), patiently)
      .toBe('pod/p created');
    await expect
      .poll(async () => (await get(first, '/api/v1/namespaces/default/pods/p')).status.phase, patiently)
      .toBe('Running');
    await expect(on(first, `k0s kubectl drain ${worker}`)).rejects.toThrow('declare no controller');
    expect(await on(first, `k0s kubectl drain ${worker} --force`)).toContain('drained');
  });

  it('lists nodes, pods and events, through kubectl and raw', async () => {
    const list = async (words: string) => JSON.parse(await on(first, `k0s kubectl get ${words} -o json`));
    expect((await list('nodes')).items).toMatchObject([{ kind: 'Node', metadata: { name: worker } }]);
    for (const [plural, kind] of Object.entries({ pods: 'PodList', events: 'EventList' })) {
      expect(await list(`${plural} -A`)).toMatchObject({ kind: 'List', items: expect.any(Array) });
      expect(await get(first, `/api/v1/${plural}`)).toMatchObject({ kind, items: expect.any(Array) });
    }
  });

  it("takes curl's merge patch of a node, unless its resourceVersion is stale", async () => {
    const path = `/api/v1/nodes/${worker}`;
    const patch = (host: string, metadata: object, type = 'application/merge-patch+json') =>
      on(
        host,
        `cd /var/lib/k0s/pki; curl -sS -o /dev/null -w '%{http_code}' --cacert ca.crt --cert admin.crt --key admin.key \
          -X PATCH -H 'Content-Type: ${type}' --data-binary @- https://localhost:6443${path}`,
        JSON.stringify({ metadata }),
      );
    for (const host of [first, second]) {
      const { resourceVersion } = (await get(host, path)).metadata;
      expect(await patch(host, { resourceVersion, labels: { via: host } })).toBe('200');
      expect(await patch(host, { resourceVersion, labels: { via: 'stale' } })).toBe('409');
      expect(await patch(host, { labels: { via: 'untyped' } }, 'application/json')).toBe('415');
      expect((await get(host, path)).metadata.labels).toMatchObject({ tier: 'web', via: host });
    }
  });

  it('deploys and prunes a stack', async () => {
    const write = async (...names: string[]) => {
      const text = names.map((name) => stringify(configMap(name))).join('---\n');
      const script = 'cd /var/lib/k0s/manifests; mkdir -p app; cat >app/new; mv app/new app/all.yaml';
      await Promise.all([first, second, third].map((host) => on(host, script, text)));
    };
    const deployed = async () => {
      const { items } = JSON.parse(
        await on(first, 'k0s kubectl get ConfigMap.v1. -A -l k0s.k0sproject.io/stack=app -o json'),
      );
      return items.map(({ metadata }) =>
        JSON.parse(metadata.annotations['k0s.k0sproject.io/last-applied-configuration']),
      );
    };
    await write('a', 'b');
    await expect.poll(deployed, patiently).toEqual([configMap('a'), configMap('b')]);
    await write('a');
    await expect.poll(deployed, patiently).toEqual([configMap('a')]);
  });

  it('survives the loss of one controller but not two, and can be forced to go on alone', async () => {
    await sandbox.stop(first);
    const create = () =>
      on(second, 'k0s kubectl --request-timeout=5s apply -f -', stringify(configMap('late')));
    await expect.poll(create, patiently).toContain('configmap/late');
    await sandbox.stop(third);
    await expect.poll(() => readyz(second), patiently).toBe('not ok');

    await startController(second, { storage: { etcd: { extraArgs: { 'force-new-cluster': 'true' } } } });
    await startController(second);
    expect(await members(second)).toEqual([second]);
    expect((await get(second, `${configMaps}/late`)).kind).toBe('ConfigMap');
  });

  it('restores a backup on a wiped controller', async () => {
    const archive = await on(second, 'k0s backup --save-path - | base64');
    await on(second, 'k0s stop && k0s reset');
    await on(second, 'base64 -d | k0s restore - --config-out -', archive);
    await startController(second);
    expect((await get(second, `${configMaps}/late`)).kind).toBe('ConfigMap');
  });

  it('founds another cluster on an empty controller with no token', async () => {
    await on(second, 'k0s stop && k0s reset');
    await startController(second);
    await expect(get(second, `${configMaps}/late`)).rejects.toThrow('(NotFound)');
  });
});

describe.skipIf(leftOut)("the stand-in's faults", () => {
  let sandbox: Sandbox;
  const on = (script: string) => sh(sandbox, first, script);
  const journal = () => on('journalctl -o cat -u k0scontroller');
  const readyz = () => on('k0s kubectl get --raw /readyz');

  async function run(...build: Parameters<Sandbox['standInBinary']>) {
    const input = await readFile(await sandbox.standInBinary(...build));
    const script =
      'install /dev/stdin /usr/local/bin/k0s; k0s install controller --force; systemctl reset-failed; systemctl restart k0scontroller';
    await sandbox.exec(first, script, { input });
  }

  beforeAll(async () => {
    sandbox = await startSandbox({ dir: join(scratch, 'faults'), controllers: 1, workers: 0 });
    return () => sandbox.remove();
  });

  it('refuses data that a newer etcd has touched, until a copy is put back', async () => {
    await run('1.33.4');
    await expect.poll(readyz, patiently).toBe('ok');
    await on('k0s stop; cp -a /var/lib/k0s/etcd /root/copy');
    await run('1.34.3', { start: 'never-ready' });
    await expect.poll(() => on('cat /var/lib/k0s/etcd/member/snap/db'), patiently).toContain('"3.6"');
    await expect(readyz()).rejects.toThrow();

    await run('1.33.4');
    await expect.poll(journal, patiently).toContain('invalid downgrade');
    expect(await on('systemctl is-active k0scontroller')).toBe('active');
    await on('k0s stop; rm -r /var/lib/k0s/etcd; mv /root/copy /var/lib/k0s/etcd; k0s start');
    await expect.poll(readyz, patiently).toBe('ok');
  });

  it('fails a command once, or always', async () => {
    await sandbox.setFaults(first, { commands: { 'etcd member-list': 'once', backup: 'always' } });
    const codes = await on(
      'for c in "etcd member-list" "backup --save-path -"; do for i in 1 2; do k0s $c >/dev/null; echo $?; done; done',
    );
    expect(codes.split('\n')).toEqual(['1', '0', '1', '1']);
  });

  it.each([
    ['fails', 'failed to start on request'],
    ['crashes', 'crashed on request'],
  ] as const)('exits when it %s', async (start, message) => {
    await run('1.33.4', { start });
    await expect.poll(journal, patiently).toContain(message);
    await expect.poll(() => on('systemctl show -p MainPID k0scontroller'), patiently).toBe('MainPID=0');
  });
});

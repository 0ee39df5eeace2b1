import { readFile } from 'node:fs/promises';
import { expect, it } from 'vitest';
import { SLOW } from '../support/environment.js';
import { chart, chartRepository, CONFIG_MAPS, configMap, manifest } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Json, type Testbed } from '../support/testbed.js';

const [CONTROLLER, WORKER] = ['controller-1', 'worker-1'];
const UNIT = '/etc/systemd/system/k0sworker.service';
const ENVIRONMENT = `${UNIT}.d/env.conf`;
const STACK = '/var/lib/k0s/manifests/web';
const CHART = 'Chart.v1beta1.helm.k0sproject.io k0s-addon-chart-first -n kube-system';
const RESTART = 'systemctl daemon-reload && systemctl restart k0sworker';

const on = (host: string, script: string) => (bed: Testbed) => bed.sh(host, script);
const viaRestart = (file: string, edit: string) =>
  on(WORKER, `cp ${file} /root/before && sed -i '${edit}' ${file} && ${RESTART} && cp /root/before ${file}`);

/** What is done by hand, and each difference that it must cause: host, subject and key. */
const CHANGES: [string, (bed: Testbed) => Promise<unknown>, ...string[]][] = [
  [
    'the binary is altered',
    on(WORKER, 'cd /usr/local/bin && cp k0s new && echo >>new && touch -r k0s new && mv new k0s'),
    `${WORKER} binary`,
  ],
  ['the binary is deleted', on(WORKER, 'rm /usr/local/bin/k0s'), `${WORKER} binary`],
  [
    'an older k0s is started',
    async (bed) =>
      bed.sh(
        WORKER,
        `cd /usr/local/bin && mv k0s new && cat >k0s && chmod +x k0s && ${RESTART} && sleep 0.3 && mv new k0s`,
        await readFile(await bed.binary('old')),
      ),
    `${WORKER} version`,
  ],
  ['the unit is edited', on(WORKER, `sed -i s/RestartSec=10/RestartSec=99/ ${UNIT}`), `${WORKER} unit`],
  ['the unit is deleted', on(WORKER, `rm ${UNIT}`), `${WORKER} unit`],
  ['the service is disabled', on(WORKER, 'systemctl disable k0sworker'), `${WORKER} enabled`],
  ['the service is stopped', on(WORKER, 'systemctl stop k0sworker'), `${WORKER} service`],
  ['a flag is added', on(WORKER, `sed -i '/^ExecStart/s/$/ --debug/' ${UNIT}`), `${WORKER} flags --debug`],
  [
    'k0s runs with other flags',
    viaRestart(UNIT, '/^ExecStart/s/$/ --labels=a=b/'),
    `${WORKER} running-flags --labels`,
  ],
  ['a variable is edited', on(WORKER, `sed -i s/red/blue/ ${ENVIRONMENT}`), `${WORKER} environment COLOUR`],
  [
    'k0s runs with another environment',
    viaRestart(ENVIRONMENT, 's/red/blue/'),
    `${WORKER} running-environment COLOUR`,
  ],
  [
    'a join token is left on disk',
    on(WORKER, 'echo H4sIAAAA >/etc/k0s/k0stoken'),
    `${WORKER} token /etc/k0s/k0stoken`,
  ],
  ['the record is deleted', on(WORKER, 'rm /var/lib/k0sway/record.json'), `${WORKER} record`],
  ['a file is edited', on(WORKER, 'echo more >>/etc/motd'), `${WORKER} file /etc/motd sha256`],
  ['a file’s mode is changed', on(WORKER, 'chmod 666 /etc/motd'), `${WORKER} file /etc/motd mode`],
  ['a file’s owner is changed', on(WORKER, 'chown root /etc/motd'), `${WORKER} file /etc/motd user`],
  ['a file is deleted', on(WORKER, 'rm /etc/motd'), `${WORKER} file /etc/motd`],
  [
    'k0s.yaml is edited',
    on(CONTROLLER, 'sed -i s/Never/Always/ /etc/k0s/k0s.yaml'),
    `${CONTROLLER} config spec.images.default_pull_policy`,
  ],
  [
    'a SAN is taken out',
    on(CONTROLLER, "sed -i '/- 127.0.0.1/d' /etc/k0s/k0s.yaml"),
    `${CONTROLLER} config spec.api.sans`,
  ],
  [
    'a stack’s file is edited',
    on(CONTROLLER, `echo '# by hand' >>${STACK}/a.yaml`),
    `${CONTROLLER} stack web "a.yaml"`,
  ],
  [
    'a file is added to a stack',
    on(CONTROLLER, `echo '# by hand' >${STACK}/more.yaml`),
    `${CONTROLLER} stack web "more.yaml"`,
  ],
  [
    'a stack’s object is edited',
    (bed) => bed.patch('configmap a -n default', { data: { colour: 'green' } }),
    'object ConfigMap default/a data.colour',
  ],
  ['a stack’s object is deleted', (bed) => bed.delete(`${CONFIG_MAPS}/a`), 'object ConfigMap default/a'],
  [
    'a stack’s Secret is edited',
    (bed) => bed.patch('secret s -n default', { data: { key: btoa('changed-by-hand') } }),
    'object Secret default/s data.key',
  ],
  [
    'one of the file’s own documents is edited',
    (bed) => bed.patch('configmap loose -n default', { data: { colour: 'green' } }),
    'object ConfigMap default/loose data.colour',
  ],
  [
    'a chart’s values are edited',
    (bed) => bed.patch(CHART, { spec: { values: 'greeting: edited' } }),
    'chart first.values greeting',
  ],
  ['a node is deleted', (bed) => bed.delete(`/api/v1/nodes/${WORKER}`), `${WORKER} node ${WORKER}`],
];

scenario('drift', { controllers: 1, workers: 1 }, (bed) => {
  const labels = ({ differences }: Json) =>
    differences.map(({ host, subject, key }: Json) => [host, subject, key].filter(Boolean).join(' '));

  it('finds none after apply', async () => {
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 's', namespace: 'default' },
      stringData: { key: 'as-declared' },
    };
    const quota = {
      apiVersion: 'v1',
      kind: 'ResourceQuota',
      metadata: { name: 'q', namespace: 'default' },
      spec: { hard: { cpu: '2000m', memory: '1024Mi', pods: 10 } },
    };
    await bed.write('web/a.yaml', manifest(configMap('a'), secret, quota));
    bed.spec.manifests = { web: { src: 'web' } };
    bed.spec.k0s.config.spec.extensions = {
      helm: { repositories: [await chartRepository(bed)], charts: [chart('first')] },
    };
    bed.spec.k0s.config.spec.images = { default_pull_policy: 'Never' };
    bed.documents = [configMap('loose')];
    Object.assign(bed.host(WORKER), {
      environment: { COLOUR: 'red' },
      files: [{ data: 'hello', dst: '/etc/motd', user: 'ops' }],
    });

    await bed.ok('apply');

    expect(await bed.ok('drift')).toMatchObject({ inSync: true, recordInSync: true, differences: [] });
  });

  const sample = CHANGES.filter((_, index) => SLOW || index % 6 === 0);

  it.each(sample)('finds and repairs it when %s', async (_, change, ...expected) => {
    await change(bed);

    const found = await bed.run('drift');

    expect(labels(found)).toEqual(expected);
    expect(found).toMatchObject({ exitCode: 3, inSync: false, recordInSync: false });
    expect(JSON.stringify(found)).not.toContain(btoa('changed-by-hand'));
    // Whatever this left unrepaired would show among the next case's differences.
    expect((await bed.ok('apply', '--yes')).changed).toBe(true);
  });

  it('tells an edit of the file from a change on the host', async () => {
    const found = await bed.withEdit(
      (spec) => (spec.hosts[1].environment.COLOUR = 'blue'),
      () => bed.run('drift'),
    );
    expect(found).toMatchObject({
      inSync: false,
      recordInSync: true,
      differences: [{ expected: 'blue', actual: 'red', moved: 'file' }],
    });
  });

  it('finds none in comments and key order, nor after a restart of every host', async () => {
    await bed.sh(
      CONTROLLER,
      "sed -i '1d' /etc/k0s/k0s.yaml && printf '# a note\napiVersion: k0s.k0sproject.io/v1beta1\n' >>/etc/k0s/k0s.yaml",
    );
    await Promise.all(bed.names.map((name) => bed.sandbox.reboot(name)));
    await bed.ok('wait');
    await bed.ok('drift');
  });
});

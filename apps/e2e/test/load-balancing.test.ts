import { expect, it } from 'vitest';
import { DEFAULT_COMPONENTS, patiently, REAL } from '../support/environment.js';
import { scenario } from '../support/scenario.js';
import { type Json } from '../support/testbed.js';

scenario(
  'control-plane load balancing',
  { controllers: 2, workers: 1, packages: ['keepalived'], bare: true },
  (bed) => {
    it('serves the API at a virtual address, which is never taken for a host’s own', async () => {
      const virtual = bed.sandbox.gateway.replace(/\d+$/, '250');
      const vrrpInstances = [{ virtualIPs: [`${virtual}/24`], authPass: 'hunter22' }];
      bed.spec.k0s.config.spec.network.controlPlaneLoadBalancing = {
        enabled: true,
        type: 'Keepalived',
        keepalived: { vrrpInstances },
      };
      delete bed.spec.options;

      await bed.ok('apply');

      const ca = await bed.sh('controller-1', 'cat /var/lib/k0s/pki/ca.crt');
      const status = () =>
        bed.sh(
          'worker-1',
          `cat >/tmp/ca && curl -sm 2 --cacert /tmp/ca -o /dev/null -w %{http_code} https://${virtual}:6443/readyz`,
          ca,
        );
      await expect.poll(status, { ...patiently, timeout: 60_000 }).toBe('401');
      expect((await bed.ok('kubeconfig', '--out', 'admin.conf')).server).toBe(`https://${virtual}:6443`);
      const { steps, hosts } = await bed.ok('plan');
      expect(steps).toEqual([]);
      expect(hosts.flatMap(({ privateAddresses }: Json) => privateAddresses)).not.toContain(virtual);
    });
  },
  REAL,
);

/** Envoy cannot be had offline, so an image that forwards the same port to one controller stands in for it. */
function forwarderImage(controller: string) {
  const forward = `exec /busybox nc -ll -p 7443 -e /busybox nc ${controller} 6443`;
  const config = {
    architecture: 'amd64',
    os: 'linux',
    config: { Entrypoint: ['/busybox', 'sh', '-c', forward], User: '101' },
    rootfs: { type: 'layers', diff_ids: ['sha256:DIGEST'] },
  };
  const manifest = [
    { Config: 'config.json', RepoTags: ['sandbox.local/forwarder:1'], Layers: ['layer.tar'] },
  ];
  return `cd $(mktemp -d) && tar -C /usr/bin -cf layer.tar busybox && echo '${JSON.stringify(manifest)}' >manifest.json &&
    echo '${JSON.stringify(config)}' | sed "s/DIGEST/$(sha256sum <layer.tar | cut -c-64)/" >config.json && tar -c * | base64`;
}

scenario(
  'node-local load balancing',
  { controllers: 3, workers: 1 },
  (bed) => {
    it('is turned on for a running worker, with its proxy from an image bundle', async () => {
      await bed.ok('apply');
      const archive = await bed.sh('worker-1', forwarderImage(bed.sandbox.host('controller-2').address));
      bed.spec.k0s.imageBundles = [
        { path: await bed.write('forwarder.tar', Buffer.from(archive, 'base64')) },
      ];
      const envoyProxy = {
        image: { image: 'sandbox.local/forwarder', version: '1' },
        imagePullPolicy: 'Never',
      };
      bed.spec.k0s.config.spec.network.nodeLocalLoadBalancing = {
        enabled: true,
        type: 'EnvoyProxy',
        envoyProxy,
      };
      Object.assign(bed.spec.options, { wait: { timeout: '50s' }, startTimeout: '40s' });

      await bed.ok('apply');

      expect(
        await bed.sh('worker-1', 'pgrep -a kubelet; grep server: /run/k0s/nllb/kubeconfig.yaml'),
      ).toMatch(/nllb\/kubeconfig[^]*:7443/);
      expect((await bed.ok('wait')).ready).toBe(true);
      await bed.ok('drift');
    });

    it('the worker is healthy through it, with the controller that it joined through stopped', async () => {
      await bed.sh('controller-1', 'systemctl stop k0scontroller');
      const before = await bed.pids();

      await bed.ok('restart', '--host', 'worker-1');

      expect((await bed.pids())['worker-1']).not.toBe(before['worker-1']);
    });
  },
  // With the images, the default cluster's scenarios show both.
  REAL && !DEFAULT_COMPONENTS,
);

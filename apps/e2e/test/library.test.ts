import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { defineCluster } from '@k0sway/config';
import * as engine from '@k0sway/engine';
import { Sensitive } from '@k0sway/secrets';
import { expect, it } from 'vitest';
import { VERSIONS } from '../support/environment.js';
import { chart, chartRepository, CONFIG_MAPS, configMap, manifest } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';

scenario(
  'the ten operations, as calls on a single host',
  { controllers: 1, workers: 0, age: 'old' },
  (bed) => {
    const stored = new Map<string, string>();
    const events: engine.EngineEvent[] = [];
    const options = () => ({
      env: bed.environment,
      onEvent: (event: engine.EngineEvent) => void events.push(event),
      store: {
        read: async (name: string) => stored.get(name),
        write: async (name: string, text: string) => void stored.set(name, text),
      },
    });
    const cluster = async () => {
      const document = { apiVersion: 'k0sway/v1', kind: 'Cluster', spec: bed.spec };
      return (await defineCluster(document, { cwd: bed.dir, env: bed.environment })).cluster;
    };

    it('renders, and stops an install when it is cancelled', async () => {
      bed.host('controller-1').role = 'single';
      const { configs } = await engine.render(await cluster(), options());
      expect(stored.get('renders/controller-1.k0s.yaml')).toBe(configs[0]!.redacted);

      const cancel = new AbortController();
      const onEvent = ({ type }: engine.EngineEvent) => type === 'step-ended' && cancel.abort();
      await expect(
        engine.install(await cluster(), { ...options(), onEvent, signal: cancel.signal }),
      ).rejects.toMatchObject({
        kind: 'interrupted',
      });
      expect(await bed.pids()).toEqual({ 'controller-1': '' });
    });

    it('installs, upgrades and waits', async () => {
      expect(await engine.install(await cluster(), options())).toMatchObject({ changed: true, ready: true });
      expect(events.map(({ type }) => type)).toEqual(
        expect.arrayContaining(['observed', 'planned', 'step-ended']),
      );

      bed.use(VERSIONS.new, await bed.binary('new'));
      expect((await engine.upgrade(await cluster(), options())).hosts).toEqual([
        { name: 'controller-1', outcome: 'upgraded' },
      ]);
      expect((await engine.wait(await cluster(), options())).ready).toBe(true);
    });

    it('applies a stack and a chart', async () => {
      await bed.write('stack.yaml', manifest(configMap('from-code')));
      bed.spec.manifests = { app: { src: 'stack.yaml' } };
      expect((await engine.applyManifests(await cluster(), options())).stacks).toMatchObject([
        { name: 'app', changed: true },
      ]);
      expect(await bed.get(`${CONFIG_MAPS}/from-code`)).toBeDefined();

      const charts = [chart('greeter', { values: { greeting: new Sensitive('a-secret-greeting') } })];
      bed.spec.k0s.config.spec.extensions = { helm: { repositories: [await chartRepository(bed)], charts } };
      expect((await engine.applyHelm(await cluster(), options())).changed).toBe(true);
    });

    it('reads the kubeconfig, the status and drift, and changes nothing', async () => {
      const footprint = 'find /etc/k0s /var/lib/k0sway -type f -printf "%p %C@\\n" | sort';
      const before = [await bed.pids(), await bed.sh('controller-1', footprint)];
      const vault = new Map<string, Sensitive>();
      const receipt = await engine.saveKubeconfig(await cluster(), {
        ...options(),
        out: join(bed.dir, 'kubeconfig'),
        vaultKey: 'admin',
        vault: { get: async (key) => vault.get(key), set: async (key, value) => void vault.set(key, value) },
      });
      expect(vault.get(receipt.vaultKey!)?.reveal()).toBe(await readFile(receipt.path!, 'utf8'));
      expect(await engine.status(await cluster(), options())).toMatchObject({
        hosts: [{ version: VERSIONS.new }],
        releases: [{ name: 'greeter' }],
        kubeconfigRecorded: true,
      });
      expect((await engine.drift(await cluster(), options())).differences).toEqual([]);

      expect([await bed.pids(), await bed.sh('controller-1', footprint)]).toEqual(before);
      expect(JSON.stringify([events, [...stored]])).not.toMatch(/a-secret-greeting|client-key-data/);
    });

    it('resets, and then has nothing to do', async () => {
      expect((await engine.reset(await cluster(), options())).changed).toBe(true);
      expect((await engine.reset(await cluster(), options())).changed).toBe(false);
    });
  },
);

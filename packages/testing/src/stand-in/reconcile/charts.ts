import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { KubeObject } from '../api/object.js';
import { isSame, mergePatch } from '../api/patch.js';
import type { Store } from '../api/store.js';
import type { ClusterSpec, HelmChart } from '../config.js';
import { readText, writeAtomically } from '../files.js';

type Chart = KubeObject<
  {
    chartName: string;
    releaseName?: string;
    version?: string;
    values?: string;
    namespace: string;
    timeout?: string;
    forceUpgrade?: boolean;
  },
  { revision?: number; valuesHash?: string }
>;

/** As in k0s up to 1.35, charts reach the cluster through the `helm` stack. */
export function writeChartStack({ extensions }: ClusterSpec, folder: string): void {
  if (extensions?.helm === null) return;
  const files = new Map(
    (extensions?.helm?.charts ?? []).map((chart) => [
      join(folder, `${chart.order ?? 0}_helm_extension_${chart.name}.yaml`),
      JSON.stringify(chartObject(chart)),
    ]),
  );
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(folder)) if (!files.has(join(folder, name))) rmSync(join(folder, name));
  for (const [path, text] of files)
    if (!existsSync(path) || readText(path) !== text) writeAtomically(path, text);
}

function chartObject({
  name,
  chartname,
  version,
  values = '',
  namespace,
  timeout = '0s',
  forceUpgrade,
}: HelmChart): Chart {
  return {
    apiVersion: 'helm.k0sproject.io/v1beta1',
    kind: 'Chart',
    metadata: {
      name: `k0s-addon-chart-${name}`,
      namespace: 'kube-system',
      finalizers: ['helm.k0sproject.io/uninstall-helm-release'],
    },
    spec: {
      chartName: chartname,
      releaseName: name,
      timeout,
      values: values.trim() && `\n${values.trimEnd()}\n`,
      version,
      namespace,
      forceUpgrade,
    },
  };
}

/** Writes the status that Helm would. `tried` holds the generation of each Chart that was last tried. */
export async function reconcileCharts(
  store: Store,
  tried: Map<string | undefined, number | undefined>,
): Promise<void> {
  for (const chart of store.list<Chart>('Chart')) {
    const { metadata, spec, status } = chart;
    if (!spec || metadata.namespace !== 'kube-system' || tried.get(metadata.uid) === metadata.generation)
      continue;
    const { releaseName = metadata.name, chartName, version = '1.0.0', values = '', namespace } = spec;
    const valuesHash = createHash('sha256')
      .update(releaseName + values)
      .digest('hex');
    const installed = { releaseName, namespace, version, appVersion: version, valuesHash, error: null };
    const updated = new Date().toISOString().replace('T', ' ').replace('Z', ' +0000 UTC');
    if (chartName.includes('broken')) {
      const error = `can't reconcile installation for "${metadata.name}": can't locate chart \`${chartName}-${version}\``;
      await store.patch(chart, { status: { valuesHash, error, updated } });
    } else if (!isSame(status, mergePatch(status, installed))) {
      await store.patch(chart, { status: { ...installed, revision: (status?.revision ?? 0) + 1, updated } });
    }
    tried.set(metadata.uid, metadata.generation);
  }
}

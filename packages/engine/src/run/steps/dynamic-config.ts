import { valueAt } from '@k0sway/config';
import { childPath, isMap, leaves, plain, snapshot, type Snapshot } from '@k0sway/drift';
import { chartSnapshot } from '../../compare/charts.js';
import { recordedDynamicConfig, wantedDynamicConfig } from '../../compare/dynamic-config.js';
import { clusterWidePart } from '../../declare/k0s-config.js';
import { installVariables, type Run } from '../context.js';

export async function updateDynamicConfig(run: Run): Promise<void> {
  const { declaration } = run;
  const wanted = wantedDynamicConfig(declaration);

  // What we are about to set is ours from now on, even if this run gets no further.
  await Promise.all(
    [...run.controllers].map((controller) => {
      const record = run.record(controller, ({ charts, dynamicConfig }) => ({
        charts: { ...chartSnapshot(declaration.charts ?? []), ...charts },
        dynamicConfig: { ...snapshot(clusterWidePart(declaration.config)), ...dynamicConfig },
      }));
      return run
        .shell(controller)
        .run('record', { ...installVariables(controller), RECORD: record, PLACEHOLDER: '', ENABLE: false });
    }),
  );
  const live = valueAt(clusterWidePart(declaration.live?.dynamicConfig), 'spec');
  const spec = mergePatch(plain(wanted.spec), live, recordedDynamicConfig(declaration) ?? {}, 'spec');
  await run.api.patch(
    { apiVersion: 'k0s.k0sproject.io/v1beta1', kind: 'ClusterConfig', namespace: 'kube-system', name: 'k0s' },
    { spec },
  );
}

/** The wanted value, with a null for each thing that we once set and the file has dropped. */
function mergePatch(wanted: unknown, live: unknown, recorded: Snapshot, path: string): unknown {
  if (!isMap(live) || (wanted !== undefined && !isMap(wanted))) {
    if (wanted !== undefined && wanted !== null) return wanted;
    const wasOurs = [...leaves(live, path).keys()].some((leaf) => leaf in recorded);
    return wasOurs ? null : undefined;
  }
  const keys = new Set([...Object.keys(wanted ?? {}), ...Object.keys(live)]);
  const entries = [...keys].map(
    (key) => [key, mergePatch(wanted?.[key], live[key], recorded, childPath(path, key))] as const,
  );
  const kept = entries.filter(([, value]) => value !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : wanted;
}

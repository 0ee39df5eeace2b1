import { expect, it } from 'vitest';
import type { KubeNode } from '../src/kube/objects.js';
import { CORDON_ANNOTATION } from '../src/kube/paths.js';
import { cordoning } from '../src/run/steps/cordon.js';

const taint = (key: string) => ({ key, value: 'true', effect: 'NoExecute' as const });

function cordoned(spec: KubeNode['spec'], earlier?: object, key?: string) {
  const annotations = earlier && { [CORDON_ANNOTATION]: JSON.stringify(earlier) };
  const patch = cordoning({ metadata: { name: 'w1', annotations }, spec }, key ? taint(key) : undefined);
  return { marks: JSON.parse(patch.metadata.annotations![CORDON_ANNOTATION]!), taints: patch.spec.taints };
}

it("tells our cordon from the operator's", () => {
  expect(cordoned({ unschedulable: true }).marks).toEqual({ cordoned: false });
  expect(cordoned({ unschedulable: true }, { cordoned: true }).marks).toEqual({ cordoned: true });
  expect(cordoned({}, { cordoned: false }).marks).toEqual({ cordoned: true });
});

it('keeps track of its taint when the file has changed since an interrupted run', () => {
  const spec = { unschedulable: true, taints: [taint('theirs'), taint('old')] };
  expect(cordoned(spec, { cordoned: true, taint: 'old' }, 'new')).toEqual({
    marks: { cordoned: true, taint: 'new' },
    taints: [taint('theirs'), taint('new')],
  });
  expect(cordoned(spec, { cordoned: true, taint: 'old' }).marks.taint).toBe('old');
});

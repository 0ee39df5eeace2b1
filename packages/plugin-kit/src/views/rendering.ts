import type { RenderResult } from '@k0sway/engine';
import { type Block, toned } from '../text.js';

/** With nothing written, this is a valid stream of YAML documents. */
export function renderingView({ configs, manifests }: RenderResult): Block[] {
  return [
    ...configs.flatMap(({ host, redacted, path }) =>
      path ? [`Wrote ${path}`] : [toned('dim', `--- # ${host}`), redacted.trimEnd()],
    ),
    ...manifests.map(({ host, stack, path }) => toned('dim', `# ${host}: stack ${stack}: ${path}`)),
  ];
}

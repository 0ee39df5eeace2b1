import type { Rendering } from '@k0sway/config';
import { type Block, toned } from '../text.js';

export interface RenderedConfig {
  host: string;
  sha256: string;
  redacted: string;
  /** Where the real text was written. */
  path?: string;
}

/** With nothing written, this is a valid stream of YAML documents. */
export function renderingView(
  configs: readonly RenderedConfig[],
  manifests: Rendering['manifests'],
): Block[] {
  return [
    ...configs.flatMap(({ host, redacted, path }) =>
      path ? [`Wrote ${path}`] : [toned('dim', `--- # ${host}`), redacted.trimEnd()],
    ),
    ...manifests.map(({ host, stack, path }) => toned('dim', `# ${host}: stack ${stack}: ${path}`)),
  ];
}

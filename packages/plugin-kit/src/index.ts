export type { Deviation, InspectedHost, Inspection, Objection, Plan, Step } from '@k0sway/engine';
export { K0swayError, Sensitive, type Vault, type VaultProvider } from '@k0sway/secrets';
export { Args, Flags } from '@oclif/core';
export { type FlagsOf, K0swayCommand } from './command.js';
export { asK0swayError, EXIT_CODES, reportFailure, usageError } from './failure.js';
export { configFlag, durationFlag, hostFlag } from './flags.js';
export { Output, type Screen, type Terminal } from './output.js';
export {
  type Block,
  formatBytes,
  type Line,
  plural,
  type Span,
  type Table,
  type Tone,
  toned,
} from './text.js';
export { ClusterCommand } from './cluster-command.js';
export { prompt, readInput } from './input.js';
export { loadExtension, type PluginExtension } from './extensions.js';
export { planMarkdown } from './views/markdown.js';
export { renderingView } from './views/rendering.js';
export { EngineCommand, type OperationOptions } from './engine-command.js';
export { Progress } from './progress/progress.js';
export { driftView } from './views/differences.js';
export { outcomeView, preflightView, readinessView } from './views/outcome.js';
export { planView } from './views/plan.js';
export { statusView } from './views/status.js';

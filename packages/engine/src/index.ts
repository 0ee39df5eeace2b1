export {
  apply,
  applyHelm,
  applyManifests,
  type ApplyOptions,
  type ApplyResult,
  install,
  upgrade,
} from './operations/apply.js';
export { backup, type Backup, type BackupOptions } from './operations/backup.js';
export { type CachedFile, newestK0s, newestK0sctl, pullCache, type PullOptions } from './operations/cache.js';
export { drift, type Drift } from './operations/drift.js';
export { type ConfigEvent, configStatus, editConfig } from './operations/dynamic-config.js';
export {
  checkKubeconfigFile,
  fetchKubeconfig,
  type KubeconfigDestinations,
  type KubeconfigOptions,
  saveKubeconfig,
} from './operations/kubeconfig.js';
export { type Effect, EFFECTS } from './operations/effects.js';
export { kubectl, type KubectlOptions, type KubectlResult } from './operations/kubectl.js';
export { type LogOptions, logs } from './operations/logs.js';
export { render, type RenderedConfig, type RenderOptions, type RenderResult } from './operations/render.js';
export { type SupportBundle, supportBundle, type SupportBundleOptions } from './operations/support-bundle.js';
export { history } from './operations/history.js';
export {
  reboot,
  type RebootOptions,
  recover,
  type RecoverOptions,
  restart,
  type RollOptions,
} from './operations/maintain.js';
export { plan, type PlanOptions } from './operations/plan.js';
export { preflight, type Preflight } from './operations/preflight.js';
export { planReset, reset, type ResetOptions, type ResetResult } from './operations/reset.js';
export { restore, type RestoreOptions } from './operations/restore.js';
export { status } from './operations/status.js';
export { createToken, type IssuedToken, type TokenOptions } from './operations/token.js';
export { wait, type WaitOptions } from './operations/wait.js';

export type { ClusterDifference, Subject } from './compare/difference.js';
export type { Problem } from './errors.js';
export type { EngineEvent, StepStatus } from './events.js';
export type {
  Deviation,
  Extension,
  Findings,
  InspectedHost,
  Inspection,
  Objection,
} from './extend/extension.js';
export { hostNamed, type Selection } from './host/select.js';
export { installArguments } from './host/unit.js';
export type { Credential } from './kube/certificate.js';
export type { KubeconfigReceipt } from './kube/kubeconfig.js';
export type { ConsentOptions } from './loop/consent.js';
export type { History, HistoryEntry } from './loop/history.js';
/** An error from a run that had begun carries its `RunReport` in `details`. */
export type { HostOutcome, RunReport } from './loop/outcome.js';
export type { SurveyOptions } from './loop/survey.js';
/** Steps of the kind `checkpoint` only order the others, and need not be shown. */
export { type Action, type Harm, needsConsent, type Plan, type Step } from './plan/step.js';
export type { HostStatus } from './report/host-status.js';
export type { Log } from './report/log.js';
export type { NotReady, Readiness } from './report/readiness.js';
export type { Status } from './report/status.js';
export type { EngineOptions } from './session.js';
export { directoryStore, type Store } from './store.js';

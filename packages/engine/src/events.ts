import type { Plan, Step } from './plan/step.js';

export type StepStatus = 'done' | 'failed' | 'skipped';

/** Everything that the engine has to say while it works. No event holds a secret. */
export type EngineEvent =
  | { type: 'observed'; host: string }
  | { type: 'planned'; plan: Plan }
  | { type: 'step-started'; step: Step }
  | { type: 'step-progress'; step: Step; message: string }
  | { type: 'step-ended'; step: Step; status: StepStatus; durationMs: number; error?: string }
  /** `host` is absent for a download to this machine. */
  | { type: 'transfer'; host?: string; name: string; bytes: number; totalBytes?: number }
  | { type: 'waiting'; message: string }
  | { type: 'notice'; message: string }
  | { type: 'debug'; host?: string; message: string };

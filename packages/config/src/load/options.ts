import type { Options } from '../cluster.js';
import { splitAssignment } from '../k0s/environment-file.js';
import type { OptionsFields } from '../schema/options.js';

export function readOptions(fields: OptionsFields): Options {
  const { gracePeriod, timeout, skipWaitForDeleteTimeout, ...drain } = fields.drain;
  const { workerDisruptionPercent, ...concurrency } = fields.concurrency;
  const { enabled, taint, ...evictTaint } = fields.evictTaint;
  const [key, value] = splitAssignment(taint);
  const { timeout: timeoutMs, soak: soakMs, ...gates } = fields.gates;
  return {
    maintenanceWindow: fields.maintenanceWindow,
    gates: { ...gates, timeoutMs, soakMs },
    wait: { enabled: fields.wait.enabled, timeoutMs: fields.wait.timeout },
    startTimeoutMs: fields.startTimeout,
    drain: {
      ...drain,
      gracePeriodMs: gracePeriod || undefined,
      timeoutMs: timeout,
      skipWaitForDeleteTimeoutMs: skipWaitForDeleteTimeout,
    },
    concurrency,
    maxUnavailable: fields.maxUnavailable ?? { percent: workerDisruptionPercent },
    evictTaint: enabled ? { key, value, ...evictTaint } : undefined,
    kubeconfigServer: fields.kubeconfig.server,
  };
}

import * as z from 'zod';
import { duration, httpUrl, line, maxUnavailable } from './fields.js';
import { gatesSchema, windowSchema } from './maintenance.js';

const on = z.boolean().default(true);
const off = z.boolean().default(false);

// As in k0sctl, a zero reverts to the default.
function orDefault<Input>(
  schema: z.ZodType<number, Input>,
  fallback: z.util.NoUndefined<Input>,
): z.ZodPrefault<z.ZodType<number, Input>> {
  return schema.transform((given) => given || schema.parse(fallback)).prefault(fallback);
}

export const optionsSchema = z.strictObject({
  wait: z.strictObject({ enabled: on, timeout: orDefault(duration, '5m') }).prefault({}),
  startTimeout: orDefault(duration, '3m').describe('How long k0s may take to become healthy on one host'),
  maxUnavailable: maxUnavailable.describe('How many workers may be down at once').optional(),
  maintenanceWindow: windowSchema.optional(),
  gates: gatesSchema.prefault({}),
  drain: z
    .strictObject({
      enabled: on,
      force: on,
      ignoreDaemonSets: on,
      deleteEmptyDirData: on,
      gracePeriod: duration.describe("In place of each pod's own").optional(),
      timeout: orDefault(duration, '5m'),
      podSelector: line.optional(),
      skipWaitForDeleteTimeout: duration.prefault('0s'),
    })
    .prefault({}),
  concurrency: z
    .strictObject({
      limit: orDefault(z.int().min(0), 30),
      uploads: orDefault(z.int().min(0), 5),
      workerDisruptionPercent: orDefault(z.int().min(0).max(100), 10),
    })
    .prefault({}),
  evictTaint: z
    .strictObject({
      enabled: off,
      taint: z
        .string()
        .regex(/^\w[\w./-]*=[\w.-]*$/, 'must be key=value')
        .default('k0sctl.k0sproject.io/evict=true'),
      effect: z.enum(['NoExecute', 'NoSchedule', 'PreferNoSchedule']).default('NoExecute'),
      controllerWorkers: off,
    })
    .prefault({}),
  kubeconfig: z
    .strictObject({ server: httpUrl.describe("The API's URL in kubeconfigs").optional() })
    .prefault({}),
});

export type OptionsFields = z.output<typeof optionsSchema>;

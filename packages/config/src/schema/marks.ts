import * as z from 'zod';
import { scalarText } from './fields.js';

const NAME = /^[A-Za-z\d](?:[\w.-]{0,61}[A-Za-z\d])?$/;
const KEY = /^(?:[a-z\d](?:[a-z\d.-]{0,251}[a-z\d])?\/)?[A-Za-z\d](?:[\w.-]{0,61}[A-Za-z\d])?$/;

/** Kubernetes's rule for a label's value, and for its key after the prefix. */
export function isLabelName(text: string): boolean {
  return NAME.test(text);
}

export const labelValue = scalarText.refine(
  (text) => text === '' || isLabelName(text),
  'is not a valid label value',
);

const key = z.string().regex(KEY, 'is not a valid Kubernetes key');

const taint = z.strictObject({
  key,
  value: labelValue.optional(),
  effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']),
});

export const marksFields = {
  labels: z.record(key, labelValue).optional(),
  annotations: z.record(key, scalarText).optional(),
  taints: z.array(taint).optional(),
};

import * as z from 'zod';
import { type MaintenanceWindow, WEEKDAYS } from '../maintenance-window.js';
import { duration, line, word } from './fields.js';

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en-US', { timeZone }));
  } catch {
    return false;
  }
}

export const windowSchema = z
  .strictObject({
    day: z.enum(WEEKDAYS),
    start: z.string().regex(/^(?:[01]?\d|2[0-3]):[0-5]\d$/, 'must be a time of day, such as 02:00'),
    duration: duration
      .refine((milliseconds) => milliseconds >= 60_000, 'must be at least a minute')
      .prefault('4h'),
    timeZone: z.string().refine(isTimeZone, 'must be a time zone, such as Europe/Berlin').prefault('UTC'),
  })
  .transform(({ duration: durationMs, ...rest }): MaintenanceWindow => ({ ...rest, durationMs }));

export const gatesSchema = z.strictObject({
  beforeDrain: z.array(z.string()).describe('Commands for the host that is next').default([]),
  afterUncordon: z.array(z.string()).describe('Commands for the host that is done').default([]),
  conditions: z
    .array(
      z.strictObject({
        apiVersion: word,
        kind: word,
        name: word,
        namespace: word.optional(),
        condition: word,
      }),
    )
    .describe('Each must be True before the next host')
    .default([]),
  timeout: duration.prefault('5m'),
  soak: duration.describe('How long to wait after each host').prefault('0s'),
});

export const backupsSchema = z.strictObject({
  schedule: line.regex(/^[\w*/,.:~+ -]+$/, 'must be a systemd calendar event, such as daily or *-*-* 03:00'),
  keep: z.int().min(1).default(7),
});

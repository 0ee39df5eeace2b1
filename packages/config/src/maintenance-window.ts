export const WEEKDAYS = [
  'Sunday',
  'Monday',
  'Tuesday',
  'Wednesday',
  'Thursday',
  'Friday',
  'Saturday',
] as const;

/** A weekly stretch of wall-clock time. */
export interface MaintenanceWindow {
  day: (typeof WEEKDAYS)[number];
  /** `HH:MM` */
  start: string;
  durationMs: number;
  timeZone: string;
}

const WEEK_MINUTES = 7 * 24 * 60;

export function isWindowOpen({ day, start, durationMs, timeZone }: MaintenanceWindow, at: Date): boolean {
  const format = new Intl.DateTimeFormat('en-US', {
    timeZone,
    weekday: 'long',
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
  });
  const parts = Object.fromEntries(format.formatToParts(at).map(({ type, value }) => [type, value]));
  const sinceOpening =
    minuteOfWeek(parts.weekday ?? '', `${parts.hour}:${parts.minute}`) - minuteOfWeek(day, start);
  return ((sinceOpening + WEEK_MINUTES) % WEEK_MINUTES) * 60_000 < durationMs;
}

function minuteOfWeek(day: string, time: string): number {
  const [hours = 0, minutes = 0] = time.split(':').map(Number);
  return (WEEKDAYS.findIndex((name) => name === day) * 24 + hours) * 60 + minutes;
}

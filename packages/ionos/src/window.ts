import type { Properties } from './pool.js';

type Window = NonNullable<Properties['maintenance_window']>;

export const DAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'] as const;
export const TIME = /^((?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d)?)(?:Z|([+-](?:0\d|1[0-4])):?([0-5]\d))?$/;

/** One spelling for each moment of the week. A time with no zone is UTC. */
export function inUtc(window: Window): Window {
  const [, clock, hours = '+00', minutes = '00'] = TIME.exec(window.time) ?? [];
  const day = DAYS.findIndex((name) => name === window.day_of_the_week);
  if (!clock || day < 0) return window;
  // The year 2023 began on a Sunday.
  const moment = new Date(`2023-01-0${day + 1}T${clock}${hours}:${minutes}`);
  return {
    day_of_the_week: DAYS[moment.getUTCDay()] ?? window.day_of_the_week,
    time: `${moment.toISOString().slice(11, 19)}Z`,
  };
}

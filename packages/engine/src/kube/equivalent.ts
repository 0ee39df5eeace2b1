import { parseDuration } from '@k0sway/config';

const QUANTITY = /^([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)([numkMGTPE]|[KMGTPE]i)?$/;
const DECIMAL = 'num kMGTPE';

/** The API drops zero values, and respells quantities and durations. */
export function sameToTheApi(declared: unknown, live: unknown): boolean {
  if (isZero(declared) && isZero(live)) return true;
  if (!isScalar(declared) || !isScalar(live)) return false;
  const [a, b] = [String(declared), String(live)];
  const [quantity, duration] = [parseQuantity(a), parseDuration(a)];
  return (
    a === b ||
    (quantity !== undefined && quantity === parseQuantity(b)) ||
    (duration !== undefined && duration === parseDuration(b))
  );
}

function isZero(value: unknown): boolean {
  return !value || value === '0s';
}

function isScalar(value: unknown): value is string | number {
  return typeof value === 'string' || typeof value === 'number';
}

function parseQuantity(text: string): string | undefined {
  const [, number, suffix = ' '] = QUANTITY.exec(text) ?? [];
  if (number === undefined) return undefined;
  const power = DECIMAL.indexOf(suffix.charAt(0).replace('K', 'k')) - DECIMAL.indexOf(' ');
  return (Number(number) * (suffix.endsWith('i') ? 1024 : 1000) ** power).toPrecision(15);
}

import type { Scalar } from './node.js';

function words(value: Scalar, spellings: string): [string, Scalar][] {
  return spellings.split(' ').map((spelling) => [spelling, value]);
}

const WORDS = new Map<string, Scalar>([
  ['', null],
  ...words(null, '~ null Null NULL'),
  ...words(true, 'y Y yes Yes YES true True TRUE on On ON'),
  ...words(false, 'n N no No NO false False FALSE off Off OFF'),
  ...words(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...words(-Infinity, '-.inf -.Inf -.INF'),
  ...words(NaN, '.nan .NaN .NAN'),
]);

const NUMBER = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?)$/i;

/**
 * Types an unquoted scalar as Go's YAML 1.1 parser does, which k0s, k0sctl and kubectl share.
 * Unlike the specification, it leaves dates and base-60 numbers (`22:22`) as text.
 */
export function typeScalar(text: string): Scalar {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (!/^[-+.\d]/.test(text)) return text;
  const [, sign, digits] = NUMBER.exec(text.replaceAll('_', '')) ?? [];
  if (digits === undefined) return text;
  const size = Number(/^0[0-7]+$/.test(digits) ? `0o${digits}` : digits);
  return sign === '-' ? 0 - size : size;
}

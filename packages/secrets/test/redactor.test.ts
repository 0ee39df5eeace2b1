import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { inspect } from 'node:util';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { printable, Redactor, Sensitive } from '../src/index.js';

const seeded = { seed: 7, numRuns: 200 };
const secret = fc
  .string({ unit: 'grapheme', maxLength: 20 })
  .map((middle) => `s3cR${middle.replace(/\s/g, '_')}eT9x`);
const base64 = (value: string) => Buffer.from(value).toString('base64');

function hiding(...secrets: string[]) {
  const redactor = new Redactor();
  for (const value of secrets) redactor.add(new Sensitive(value));
  return redactor;
}

describe('Redactor', () => {
  it('hides a secret plain, JSON-escaped, URL-encoded and in base64', async () => {
    await fc.assert(
      fc.property(secret, (value) => {
        const redactor = hiding(value);
        const forms = [
          value,
          JSON.stringify(value).slice(1, -1),
          encodeURIComponent(value),
          base64(value),
          Buffer.from(value).toString('base64url'),
        ];
        for (const form of forms) expect(redactor.text(`<${form}>`)).toBe('<[redacted]>');
      }),
      seeded,
    );
  });

  it('hides a secret inside longer base64, wherever it starts', async () => {
    const alphabet = fc.constantFrom('base64' as const, 'base64url' as const);
    await fc.assert(
      fc.property(secret, fc.string(), fc.string(), alphabet, (value, before, after, encoding) => {
        const encoded = Buffer.from(before + value + after).toString(encoding);
        const left = hiding(value).text(encoded).replace('[redacted]', '');
        expect(encoded.length - left.length).toBeGreaterThanOrEqual((Buffer.byteLength(value) * 4) / 3 - 2);
      }),
      seeded,
    );
  });

  it('hides base64 that is broken into lines', () => {
    const value = Array.from({ length: 40 }, (_, index) => `part${index}`).join('');
    expect(hiding(value).text(base64(value).replace(/.{76}/g, '$&\n'))).toMatch(/^(\[redacted\]\n?)+$/);
  });

  it("hides the escapes of Go's JSON", () => {
    expect(hiding('a<b>&c-d').text('"a\\u003cb\\u003e\\u0026c-d"')).toBe('"[redacted]"');
  });

  it('hides each line of a document, but not what all documents share', () => {
    const redactor = hiding('apiVersion: v1\r\nusers:\r\n  token: abcdef.123456\r\n');
    expect(redactor.text('+ apiVersion: v1\n+ users:\n+     token: abcdef.123456')).toBe(
      '+ apiVersion: v1\n+ users:\n+     [redacted]',
    );
  });

  it('leaves nothing of secrets that overlap', () => {
    expect(hiding('abcdefgh', 'efghijkl', 'cdefgh').text('-abcdefghijkl-')).toBe('-[redacted]-');
  });

  it.each(['', ' ', 'a', 'no', 'true', 'admin', '6443', '--------'])(
    'ignores the trivial value %j',
    (value) => {
      const line = 'admin: true, port 6443 -------- a node';
      expect(hiding(value).text(line)).toBe(line);
    },
  );

  it('copies data, keeping field names and other types', () => {
    const data = { changed: true, list: [1, null, 'a changed b'], 'key-hunter2': new Sensitive('x') };
    expect(JSON.stringify(hiding('changed', 'hunter2').value(data))).toBe(
      '{"changed":true,"list":[1,null,"a [redacted] b"],"key-[redacted]":"[redacted]"}',
    );
    expect(data.list[2]).toBe('a changed b');
  });

  it('finds each of thousands of similar secrets', () => {
    const values = Array.from({ length: 5000 }, (_, index) => `password-${index}-end`);
    expect(hiding(...values).text(values.join(' '))).toBe(values.map(() => '[redacted]').join(' '));
  });

  it('gives the same text however a stream is cut', async () => {
    await fc.assert(
      fc.property(
        secret,
        fc.string({ unit: 'grapheme' }),
        fc.integer({ min: 1, max: 9 }),
        async (value, filler, size) => {
          const redactor = hiding(value, 'ab\ncd\nef');
          const whole = [filler, value, value, 'ab\ncd\nef', base64(value), filler, 's3cR'].join('');
          const bytes = Buffer.from(whole);
          const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
            bytes.subarray(index * size, (index + 1) * size),
          );
          expect(await text(Readable.from(chunks).pipe(redactor.stream()))).toBe(redactor.text(whole));
        },
      ),
      seeded,
    );
  });

  it('passes a harmless line on at once', () => {
    const stream = hiding('hunter2-hunter2').stream();
    stream.write('starting k0s\n');
    expect(String(stream.read())).toBe('starting k0s\n');
  });
});

describe('printable', () => {
  it('spells out escapes, lone returns and reordering marks', () => {
    expect(printable('\x1b[2Ja\rb\x9b\u202e\tü\r\n')).toBe('\\u001b[2Ja\\u000db\\u009b\\u202e\tü\n');
  });

  it('keeps the meaning of JSON', async () => {
    await fc.assert(
      fc.property(
        fc.string({ unit: 'binary' }),
        (value) => JSON.parse(printable(JSON.stringify(value))) === value,
      ),
      seeded,
    );
  });
});

it('shows a Sensitive value only on request', () => {
  const value = new Sensitive('hunter2');
  expect([`${value}`, JSON.stringify(value), inspect(value)].join()).not.toContain('hunter2');
  expect(value.map((inner) => inner.length).reveal()).toBe(7);
});

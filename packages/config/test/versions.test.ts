import { expect, it } from 'vitest';
import {
  compareVersions,
  expandUrlTokens,
  parseChecksums,
  parseDuration,
  parseVersion,
  releaseUrls,
} from '../src/index.js';

it.each([
  ['1.34.3+k0s.2', 'v1.34.3+k0s.2'],
  ['v1.34.3+k0s', 'v1.34.3+k0s.0'],
  ['v1.35.0-rc.1', 'v1.35.0-rc.1+k0s.0'],
  ['0.11.0', 'v0.11.0'],
  ['1.34', undefined],
  ['v1.34.3+k3s1', undefined],
])('reads the version %s', (text, expected) => {
  expect(parseVersion(text)?.text).toBe(expected);
});

it('orders versions as k0s does', () => {
  const ordered = [
    'v1.9.0',
    'v1.34.1-alpha.1',
    'v1.34.1-rc.0+k0s.5',
    'v1.34.1+k0s.2',
    'v1.34.1+k0s.10',
    'v1.34.2',
  ];
  expect(ordered.toReversed().sort(compareVersions)).toEqual(ordered);
  expect(() => compareVersions('new', 'v1.34.1')).toThrow('not a k0s version');
});

it('names the assets of a release', () => {
  expect(releaseUrls({ version: 'v1.34.3+k0s.0', arch: 'arm64', mirror: 'm' })).toEqual({
    binary: 'm/v1.34.3%2Bk0s.0/k0s-v1.34.3%2Bk0s.0-arm64',
    imageBundle: 'm/v1.34.3%2Bk0s.0/k0s-airgap-bundle-v1.34.3%2Bk0s.0-arm64',
    checksums: 'm/v1.34.3%2Bk0s.0/sha256sums.txt',
  });
  expect(releaseUrls({ version: 'v1.36.1+k0s.0', arch: 'arm' }).imageBundle).toMatch(
    /^https:.*-linux-arm\.tar$/,
  );
  expect(expandUrlTokens('%v/%p%x/%%p%20', { version: 'v1.34.3+k0s.0', arch: 'arm' })).toBe(
    'v1.34.3%2Bk0s.0/arm/%p%20',
  );
});

it('reads a checksum list', () => {
  const [a, b] = ['a'.repeat(64), 'b'.repeat(64)];
  expect(Object.fromEntries(parseChecksums(`${a} *one\r\n${b}  two\n<html>`))).toEqual({ one: a, two: b });
});

it('reads Go durations', () => {
  expect(['0', '1h2m0.5s', '300ms'].map(parseDuration)).toEqual([0, 3_720_500, 300]);
  expect(['', '5', '5 m', '1d', '-1s', '1s!'].map(parseDuration)).toEqual(Array(6).fill(undefined));
});

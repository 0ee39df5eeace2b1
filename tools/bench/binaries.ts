import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { Sandbox } from '@k0sway/testing';
import { execa } from 'execa';
import type { Age } from './suites.js';

export interface Binary {
  path: string;
  version: string;
  sha256: string;
}

export type Binaries = Record<Age, Binary>;

const STAND_IN_VERSIONS = { old: 'v1.33.8+k0s.1', new: 'v1.34.3+k0s.0' };

export async function realBinary(path: string): Promise<Binary> {
  return { path, version: (await execa(path, ['version'])).stdout, sha256: await digestOf(path) };
}

export async function standIn(sandbox: Sandbox, age: Age, bytes?: number): Promise<Binary> {
  const version = STAND_IN_VERSIONS[age];
  const path = await sandbox.standInBinary(version, {}, bytes);
  return { path, version, sha256: await digestOf(path) };
}

async function digestOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}

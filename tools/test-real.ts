// `npm run test:real`: the scenarios on real k0s. Arguments that are not ours go to vitest.
import { parseArgs } from 'node:util';
import { sandboxProblem } from '@k0sway/testing';
import { execa } from 'execa';
import { fail, givenProgram } from './cli.js';

const USAGE =
  'Usage: npm run test:real -- --k0s PATH --old-k0s PATH [--k0sctl PATH] [--kube-proxy PATH] [--crictl PATH] [FILTER]...';

const VARIABLES: Record<string, string> = {
  k0s: 'K0SWAY_TEST_K0S',
  'old-k0s': 'K0SWAY_TEST_K0S_OLD',
  k0sctl: 'K0SWAY_TEST_K0SCTL',
  'kube-proxy': 'K0SWAY_TEST_KUBE_PROXY',
  crictl: 'K0SWAY_TEST_CRICTL',
};

const args = process.argv.slice(2);
const options = Object.fromEntries(Object.keys(VARIABLES).map((flag) => [flag, { type: 'string' as const }]));
const env: Record<string, string> = {};
const taken = new Set<number>();
for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
  const variable = token.kind === 'option' && VARIABLES[token.name];
  if (!variable) continue;
  env[variable] = givenProgram(token.name, token.value ?? fail(USAGE));
  taken.add(token.index).add(token.index + (token.inlineValue ? 0 : 1));
}
if (!env['K0SWAY_TEST_K0S'] || !env['K0SWAY_TEST_K0S_OLD']) fail(USAGE);

// Skipped scenarios would prove nothing.
const problem = await sandboxProblem();
if (problem) fail(problem);

const rest = args.filter((_, index) => !taken.has(index));
const vitest = execa({ env, stdio: 'inherit', preferLocal: true, reject: false });
process.exitCode = (await vitest`vitest run --project e2e ${rest}`).exitCode ?? 1;

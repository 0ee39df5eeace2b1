import { delimiter } from 'node:path';
import { parseArgs } from 'node:util';
import { fail, givenProgram } from '../cli.js';

const USAGE = `Usage: npm run test:real -- --k0s PATH --old-k0s PATH... [--image-bundle PATH]... [OPTION]... [FILTER]...
  --faults sample|each-step|all   How much of the fault matrix to run (all)
  --seed N                        Chooses the faults and their timing (1)
  --no-machines                   Leaves out the virtual machines
  --afresh                        Runs again what has passed
  --table                         Runs nothing, and prints the table
  --k0sctl, --kube-proxy, --crictl, --etcd PATH   Add the scenarios that need these programs`;

const PATH_FLAGS = ['k0s', 'old-k0s', 'image-bundle', 'k0sctl', 'kube-proxy', 'crictl', 'etcd'] as const;

export interface Options {
  /** What the scenarios read, less the choice of faults. */
  env: Record<string, string>;
  faults: Record<string, string>;

  givenFiles: string[];
  filters: string[];
  afresh: boolean;
  tableOnly: boolean;
}

function variableOf(flag: string): string {
  return `K0SWAY_TEST_${flag === 'old-k0s' ? 'K0S_OLD' : flag.toUpperCase().replaceAll('-', '_')}`;
}

export function readOptions(): Options {
  const { values, positionals } = parse();
  const pathsOf = (flag: string): string[] =>
    ((values[flag] ?? []) as string[]).map((path) => givenProgram(flag, path));
  if (pathsOf('k0s').length !== 1 || pathsOf('old-k0s').length === 0) fail(USAGE);
  if (!['sample', 'each-step', 'all'].includes(String(values['faults']))) fail(USAGE);
  const given = PATH_FLAGS.filter((flag) => values[flag]);
  return {
    env: {
      ...Object.fromEntries(given.map((flag) => [variableOf(flag), pathsOf(flag).join(delimiter)])),
      K0SWAY_TEST_MACHINES: values['no-machines'] ? '' : '1',
    },
    faults: { K0SWAY_TEST_FAULTS: String(values['faults']), K0SWAY_TEST_SEED: String(values['seed']) },

    givenFiles: given.flatMap(pathsOf),
    filters: positionals,
    afresh: values['afresh'] === true,
    tableOnly: values['table'] === true,
  };
}

function parse(): { values: Record<string, unknown>; positionals: string[] } {
  const options = {
    ...Object.fromEntries(PATH_FLAGS.map((flag) => [flag, { type: 'string', multiple: true } as const])),
    faults: { type: 'string', default: 'all' },
    seed: { type: 'string', default: '1' },
    'no-machines': { type: 'boolean' },
    afresh: { type: 'boolean' },
    table: { type: 'boolean' },
  } as const;
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    return fail(`${(error as Error).message}\n${USAGE}`);
  }
}

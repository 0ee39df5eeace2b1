import { flagValue, k0sConfigText } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import pMap from 'p-map';
import type { Target } from '../../declare/declaration.js';
import { linesOf } from '../../host/sections.js';
import type { Run, StepOf } from '../context.js';
import { deliver, stagedPathOf } from '../deliver.js';
import { binaryFile, filesNamed } from '../host-files.js';
import { keepOriginals, FILES_AT_ONCE } from './files.js';

export async function stage(run: Run, { host, action }: StepOf<'stage'>): Promise<void> {
  const target = run.target(host);
  const binary = action.binary ? binaryFile(target) : undefined;
  const files = [...(binary ? [binary] : []), ...filesNamed(target, action.files)];
  if (action.files.length > 0) await keepOriginals(run, target);
  await pMap(files, (file) => deliver(run, target, file, false), { concurrency: FILES_AT_ONCE });
  await vet(run, target, binary && stagedPathOf(target, binary));
}

export async function tryBinary(run: Run, { host }: StepOf<'try-binary'>): Promise<void> {
  const target = run.target(host);
  const binary = binaryFile(target);
  if (!binary) return;
  const staged = stagedPathOf(target, binary);
  await deliver(run, target, binary, false);
  await vet(run, target, staged).finally(() => run.shell(target).run('discard', { STAGED: staged }));
}

/** Has the binary that is about to run say its version, and judge its configuration. */
async function vet(run: Run, target: Target, staged: string | undefined): Promise<void> {
  const { host, install, config, binary } = target;
  const gates = flagValue(install.flags, 'feature-gates');
  const { sections } = await run.shell(target).run(
    'vet',
    {
      BINARY: staged ?? target.facts.paths.binary,
      STAGED: staged,
      VERSION: binary.version,
      VALIDATE: config && ['config', 'validate', '-c', '-', ...(gates ? [`--feature-gates=${gates}`] : [])],
    },
    { stdin: config && k0sConfigText(config), signal: run.signal },
  );
  const quoted = (name: string): string => linesOf(sections.get(name)).slice(0, 10).join('\n');
  const failure = (code: string, message: string, hint: string): K0swayError =>
    new K0swayError(code, `${host.name}: ${message}`, { host: host.name, hint });
  if (sections.get('problem') === 'binary') {
    throw failure(
      'wrong-binary',
      `the binary is not a working k0s ${binary.version ?? ''}. It said: ${quoted('version')}`,
      "Check that it is whole, of the file's version, and built for the host's architecture.",
    );
  }
  if (sections.get('problem') === 'config') {
    throw failure(
      'k0s-config-invalid',
      `k0s rejects its configuration: ${quoted('validation')}`,
      'Correct spec.k0s.config. Nothing was started or stopped.',
    );
  }
}

import { addOnRecord } from '../../compare/add-on-record.js';
import type { Target } from '../../declare/declaration.js';
import { tokenPlaceholder } from '../../host/token-placeholder.js';
import { recordText } from '../../observe/record.js';
import { minorOf } from '../../plan/versions.js';
import { installVariables, type Run, type StepOf } from '../context.js';
import { stagedPathOf } from '../deliver.js';
import { binaryFile, configText, environmentText, unitArguments } from '../host-files.js';

const LAST_TO_NEED_TOKEN_FILE = 29;

/** Older releases refuse to install until the token file is there. */
function earlyToken({ install, binary }: Target): [string, string][] {
  const needed = install.flags['token-file'] && (minorOf(binary.version) ?? 0) <= LAST_TO_NEED_TOKEN_FILE;
  return needed ? [[install.paths.token, tokenPlaceholder(binary.version)]] : [];
}

export async function prepare(run: Run, { host }: StepOf<'prepare'>): Promise<void> {
  const target = run.target(host);
  const binary = binaryFile(target);
  const { facts, install } = target;
  const texts = [...configText(target), ...environmentText(target), ...earlyToken(target)];
  const firstInstall = !facts.unit && !facts.record?.flags;
  const isOtherProgram = binary && facts.binary && !facts.binary.version;
  const replaced = [
    ...texts.map(([path]) => path),
    install.paths.token,
    ...(isOtherProgram ? [install.paths.binary] : []),
  ];
  await run.shell(target).run('prepare', {
    ORIGINALS: firstInstall ? replaced : [],
    ...installVariables(target),
    RECORD: recordText({ ...target.record, phase: 'installing' }),
    STAGED: binary && stagedPathOf(target, binary),
    TEXTS: texts.flat(),
    INSTALL_ARGUMENTS: unitArguments(target),
  });
}

export async function record(run: Run, { host, action, differences }: StepOf<'record'>): Promise<void> {
  const target = run.target(host);
  const differs = (subject: string): boolean =>
    differences.some((difference) => difference.subject === subject);
  await run.shell(target).run('record', {
    ...installVariables(target),
    RECORD: run.record(target, () => (action.addOns ? addOnRecord(run.declaration) : {})),
    PLACEHOLDER: differs('token') && tokenPlaceholder(target.binary.version),
    ENABLE: differs('enabled'),
    TEXTS: differs('exposed-secret') && environmentText(target).toReversed().flat(),
  });
}

import { environmentFile, flagValue, isController, k0sConfigText } from '@k0sway/config';
import { K0swayError, type MaybeSensitive } from '@k0sway/secrets';
import pMap from 'p-map';
import pRetry from 'p-retry';
import type { WantedFile } from '../../artifacts/artifact.js';
import { addOnRecord } from '../../compare/add-on-record.js';

import type { Target } from '../../declare/declaration.js';
import type { Variables } from '../../host/variables.js';
import { linesOf } from '../../host/sections.js';
import { tokenPlaceholder } from '../../host/token-placeholder.js';
import { installArguments } from '../../host/unit.js';
import { joinCredentials } from '../join.js';
import { recordText } from '../../observe/record.js';
import { hasJoined } from '../../observe/state.js';
import { gatewayOf, installVariables, type Run, type StepOf } from '../context.js';
import { deliver, stagedPathOf } from '../deliver.js';
import { healthVariables, unhealthy } from '../health.js';

const FILES_AT_ONCE = 4;

/** The binary as a file to deliver. Absent when the host has it in place. */
export function binaryFile({ binary: { artifact, sha256 }, facts, install }: Target): WantedFile | undefined {
  if (!artifact || sha256 === facts.binary?.sha256) return undefined;
  return { destination: install.paths.binary, mode: 0o755, directoryMode: 0o755, artifact };
}

export function filesNamed({ files }: Target, destinations: readonly string[]): WantedFile[] {
  return files.filter(({ destination }) => destinations.includes(destination));
}

export async function placeFiles(run: Run, { host, action }: StepOf<'place-files'>): Promise<void> {
  const target = run.target(host);
  await pMap(filesNamed(target, action.files), (file) => deliver(run, target, file, true), {
    concurrency: FILES_AT_ONCE,
  });
}

export async function stage(run: Run, { host, action }: StepOf<'stage'>): Promise<void> {
  const target = run.target(host);
  const binary = action.binary ? binaryFile(target) : undefined;
  const files = [...(binary ? [binary] : []), ...filesNamed(target, action.files)];
  await pMap(files, (file) => deliver(run, target, file, false), { concurrency: FILES_AT_ONCE });
  await vet(run, target, binary && stagedPathOf(target, binary));
}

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
  if (sections.get('problem') === 'binary') {
    throw new K0swayError(
      'wrong-binary',
      `${host.name}: the binary is not a working k0s ${binary.version ?? ''}. It said: ${quoted('version')}`,
      {
        host: host.name,
        hint: "Check that it is whole, of the file's version, and built for the host's architecture.",
      },
    );
  }
  if (sections.get('problem') === 'config') {
    throw new K0swayError(
      'k0s-config-invalid',
      `${host.name}: k0s rejects its configuration: ${quoted('validation')}`,
      {
        host: host.name,
        hint: 'Correct spec.k0s.config. Nothing was started or stopped.',
      },
    );
  }
}

/** The service's environment file, unless it would be a new and empty one. */
export function environmentText({ facts, install }: Target): [string, MaybeSensitive][] {
  const { path, content } = environmentFile(
    facts.machine.init ?? 'systemd',
    install.service,
    install.environment,
  );
  return Object.keys({ ...facts.unit?.environment, ...install.environment }).length > 0
    ? [[path, content]]
    : [];
}

export function configText({ config, install }: Target): [string, MaybeSensitive][] {
  return config ? [[install.paths.config, k0sConfigText(config)]] : [];
}

export function unitArguments({ facts, install }: Target): string[] {
  return installArguments(facts.machine.init ?? 'systemd', install.command, install.flags);
}

export async function prepare(run: Run, { host }: StepOf<'prepare'>): Promise<void> {
  const target = run.target(host);
  const binary = binaryFile(target);
  await run.shell(target).run('prepare', {
    ...installVariables(target),
    RECORD: recordText({ ...target.record, phase: 'installing' }),
    STAGED: binary && stagedPathOf(target, binary),
    TEXTS: [...configText(target), ...environmentText(target)].flat(),
    INSTALL_ARGUMENTS: unitArguments(target),
  });
}

export async function start(run: Run, { host, action: { mode } }: StepOf<'start'>): Promise<void> {
  const target = run.target(host);
  // Autopilot ends the process once, to start the new binary.
  if (mode === 'resume' && hasJoined(target.facts))
    return pRetry(() => awaitStart(run, target), { retries: target.facts.record?.autopilot ? 1 : 0 });
  const { token, kubeconfig } = mode === 'join' ? await joinCredentials(run, target) : {};
  const variables = {
    ...healthVariables(run, target, kubeconfig ? 'again' : 'first'),
    JOIN_TOKEN: token,
    KUBELET_CONFIG: kubeconfig,
    PLACEHOLDER: mode !== 'found' && tokenPlaceholder(target.binary.version),
    RECORD:
      mode !== 'resume' && run.record(target, () => (mode === 'found' ? addOnRecord(run.declaration) : {})),
  };
  // A controller that has begun to join counts towards the quorum, so its start is seen through.
  await awaitStart(run, target, variables, mode !== 'join' || !isController(target.host.role));
}

/** Starts k0s where it is not running, and waits until it is healthy. */
export async function awaitStart(
  run: Run,
  target: Target,
  firstStart: Variables = {},
  interruptible = true,
): Promise<void> {
  const variables = {
    ...installVariables(target),
    ...healthVariables(run, target, 'again'),
    ...{ JOIN_TOKEN: '', KUBELET_CONFIG: '', PLACEHOLDER: '', RECORD: '' },
    ...firstStart,
  };
  const timeoutMs = run.session.cluster.options.startTimeoutMs + 120_000;
  const { sections } = await run
    .shell(target)
    .run('start', variables, { signal: interruptible ? run.signal : undefined, timeoutMs });
  if (sections.has('problem')) throw unhealthy('start-failed', target, 'k0s did not start', sections);
  if (!isController(target.host.role)) return;
  run.caCertificate ??= sections.get('ca');
  run.controllers.add(target);
  run.api.add(gatewayOf(target));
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
  });
}

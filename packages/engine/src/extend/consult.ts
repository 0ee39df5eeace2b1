import type { Host } from '@k0sway/config';
import { K0swayError, messageOf } from '@k0sway/secrets';
import type { ClusterDifference } from '../compare/difference.js';
import type { Problem } from '../errors.js';
import { untilAborted } from '../listeners.js';
import type { ObservedHost } from '../observe/facts.js';
import { currentVersion, stateOf } from '../observe/state.js';
import type { Plan } from '../plan/step.js';
import type { Session } from '../session.js';
import type { Extension, Findings, InspectedHost, Inspection, Objection } from './extension.js';

const PATIENCE_MINUTES = 5;

/** Puts the session's extensions to work on what was observed. */
export class Consultation {
  readonly #hosts: readonly ObservedHost[];

  constructor(
    private readonly session: Session,
    observed: readonly ObservedHost[],
    selected: readonly Host[],
  ) {
    const wanted = new Set(selected);
    this.#hosts = observed.filter(({ host }) => wanted.has(host));
  }

  preflight(): Promise<Problem[]> {
    return this.#ask(
      (extension, inspection) => extension.preflight?.(inspection),
      'message',
      asProblem('extension-check'),
    );
  }

  review(plan: Plan): Promise<Problem[]> {
    // A copy, so that what runs is what was planned.
    return this.#ask(
      (extension, inspection) => extension.reviewPlan?.(structuredClone(plan), inspection),
      'message',
      asProblem('vetoed'),
    );
  }

  drift(): Promise<ClusterDifference[]> {
    return this.#ask(
      (extension, inspection) => extension.drift?.(inspection),
      'key',
      ({ host, key, expected, actual }, name) => ({
        ...(host && { host }),
        subject: 'extension',
        item: name,
        key,
        expected: expected ?? null,
        actual: actual ?? null,
        moved: 'host',
        unrepairable: `${name} only reports it`,
      }),
    );
  }

  async #ask<Finding, Result>(
    question: (extension: Extension, inspection: Inspection) => Findings<Finding>,
    required: keyof Finding & string,
    convert: (finding: Finding, name: string) => Result,
  ): Promise<Result[]> {
    const { extensions, redactor } = this.session;
    const answers = extensions.map((extension) =>
      this.#within(extension, async (inspection) => {
        const findings = (await question(extension, inspection)) ?? [];
        if (!isListWith(required, findings))
          throw new TypeError(`it must return a list of objects, each with a \`${required}\`.`);
        return findings.map((finding) => convert(finding, extension.name));
      }),
    );
    return redactor.value((await Promise.all(answers)).flat());
  }

  /** An extension that ignores its signal is left behind, so that it cannot hold the operation up. */
  async #within<T>({ name }: Extension, work: (inspection: Inspection) => Promise<T>): Promise<T> {
    const { cluster, emit } = this.session;
    const over = new AbortController();
    const overdue = new Error(`it gave no answer in ${PATIENCE_MINUTES} minutes`);
    const timer = setTimeout(() => over.abort(overdue), PATIENCE_MINUTES * 60_000);
    const signal = AbortSignal.any([this.session.signal, over.signal]);
    const inspection: Inspection = {
      cluster,
      signal,
      hosts: this.#hosts.map((observed) => this.#inspected(observed, signal)),
      notice: (message) => emit({ type: 'notice', message: `${name}: ${message}` }),
    };
    try {
      return await untilAborted(signal, () => work(inspection));
    } catch (error) {
      this.session.signal.throwIfAborted();
      throw new K0swayError('extension-failed', `The check of ${name} failed: ${messageOf(error)}`, {
        hint: 'Mend that plugin, or remove it.',
        cause: error,
      });
    } finally {
      clearTimeout(timer);
      over.abort();
    }
  }

  #inspected({ host, facts }: ObservedHost, signal: AbortSignal): InspectedHost {
    return {
      name: host.name,
      declared: host,
      state: stateOf(facts),
      version: currentVersion(facts),
      machine: facts.machine,
      run: (script, variables) => this.session.shell(host).execute('check', { script, variables, signal }),
    };
  }
}

/** A plugin in plain JavaScript has no compiler to tell it. */
function isListWith(field: string, findings: unknown): boolean {
  return (
    Array.isArray(findings) &&
    findings.every((finding?: Record<string, unknown>) => typeof finding?.[field] === 'string')
  );
}

function asProblem(code: string): (objection: Objection, name: string) => Problem {
  return ({ host, message, cure = '' }, name) => {
    // The cure is shown straight after it.
    const sentence = /[.!?]$/.test(message) ? message : `${message}.`;
    return { code, host, message: `${name}: ${sentence}`, cure };
  };
}

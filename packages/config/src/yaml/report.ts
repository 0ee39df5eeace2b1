import { K0swayError, printable } from '@k0sway/secrets';
import { closest, distance } from 'fastest-levenshtein';
import type { Place, YamlNode } from './node.js';

/** A message names fields and files, and never quotes a value that could be a secret. */
export interface Diagnostic extends Place {
  severity: 'error' | 'warning';
  message: string;
}

export function formatPlace({ file, line, column }: Place): string {
  return line === undefined ? file : `${file}:${line}:${column}`;
}

export function formatDiagnostic(diagnostic: Diagnostic): string {
  return printable(`${formatPlace(diagnostic)}: ${diagnostic.message}`).replaceAll('\n', '\\n');
}

/** A clause to end a message with, or nothing when no candidate is near. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  if (candidates.length === 0 || word.length > 100) return '';
  const lowered = candidates.map((candidate) => candidate.toLowerCase());
  const nearest = closest(word.toLowerCase(), lowered);
  const near = distance(word.toLowerCase(), nearest) <= Math.max(2, word.length / 3);
  return near ? `; did you mean "${candidates[lowered.indexOf(nearest)]}"?` : '';
}

/** Collects the problems of one load, so that a single run shows them all. */
export class Report {
  // Keyed by text: an anchor's fault is met at each of its aliases.
  readonly #diagnostics = new Map<string, Diagnostic>();
  #errorCount = 0;

  get errorCount(): number {
    return this.#errorCount;
  }

  get failed(): boolean {
    return this.#errorCount > 0;
  }

  error(where: YamlNode | Place, message: string): void {
    this.#add('error', where, message);
  }

  warn(where: YamlNode | Place, message: string): void {
    this.#add('warning', where, message);
  }

  toError(): K0swayError {
    const diagnostics = this.#sorted('error');
    return new K0swayError('invalid-config', diagnostics.map(formatDiagnostic).join('\n'), {
      kind: 'usage',
      details: { diagnostics },
    });
  }

  /** Throws the errors, or returns the warnings. */
  conclude(): Diagnostic[] {
    if (this.failed) throw this.toError();
    return this.#sorted('warning');
  }

  #add(severity: Diagnostic['severity'], where: YamlNode | Place, message: string): void {
    if ('place' in where && where.faulty) return;
    const diagnostic = { severity, ...('place' in where ? where.place : where), message };
    this.#diagnostics.set(formatDiagnostic(diagnostic), diagnostic);
    if (severity === 'error') this.#errorCount++;
  }

  #sorted(severity: Diagnostic['severity']): Diagnostic[] {
    return [...this.#diagnostics.values()]
      .filter((diagnostic) => diagnostic.severity === severity)
      .sort(
        (a, b) =>
          a.file.localeCompare(b.file) || (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0),
      );
  }
}

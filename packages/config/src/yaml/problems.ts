import type { z } from 'zod';
import { keyPlaceOf, nodeAt, type Path, textOf, type YamlNode } from './node.js';
import { didYouMean, type Report } from './report.js';
import { typeScalar } from './scalars.js';

type Issue = z.core.$ZodIssue;

/** One of zod's issues, in the words of someone who writes YAML. */
export interface Problem {
  path: Path;
  message: string;
  /** The types that would have done. */
  expected?: string[];
  unknownKey?: boolean;
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  record: 'a map',
  null: 'empty',
};

export function problemsOf(issue: Issue, parent: Path = []): Problem[] {
  const path = [...parent, ...issue.path];
  switch (issue.code) {
    case 'invalid_type':
      return [wrongType(path, [issue.expected])];
    case 'unrecognized_keys':
      return issue.keys.map((key) => ({ path: [...path, key], message: issue.message, unknownKey: true }));
    case 'invalid_key':
      return [{ path, message: issue.issues[0]?.message ?? issue.message }];
    case 'invalid_union':
      return issue.errors.length > 0 ? unionProblems(issue.errors, path) : [{ path, message: issue.message }];
    default:
      return [{ path, message: issue.message }];
  }
}

/** The problems of the choice that the writer meant: the one whose type fits. */
function unionProblems(choices: Issue[][], path: Path): Problem[] {
  const attempts = choices.map((issues) => issues.flatMap((issue) => problemsOf(issue, path)));
  const misfits = (problem: Problem): boolean => !!problem.expected && problem.path.length === path.length;
  const fitting = attempts.filter((problems) => !problems.some(misfits));
  const expected = attempts.flat().flatMap((problem) => problem.expected ?? []);
  return fitting.at(-1) ?? [wrongType(path, expected)];
}

function wrongType(path: Path, expected: string[]): Problem {
  const names = new Set(expected.map((type) => TYPE_NAMES[type] ?? type));
  return { path, expected, message: `must be ${[...names].join(' or ')}` };
}

/** For unknown keys, the message carries the known ones to `reportProblem`. */
export function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'unrecognized_keys':
      return Object.keys((issue.inst as z.ZodObject).shape).join(' ');
    case 'invalid_value': {
      const values = issue.values.map(String);
      const suggestion = typeof issue.input === 'string' ? didYouMean(issue.input, values) : '';
      return `must be ${values.length > 1 ? 'one of ' : ''}${values.join(', ')}${suggestion}`;
    }
    case 'too_small':
      return issue.origin === 'number' ? `must be at least ${issue.minimum}` : 'must not be empty';
    case 'too_big':
      return `must be at most ${issue.maximum}`;
    default:
      return undefined;
  }
}

export function reportProblem(root: YamlNode, problem: Problem, report: Report): void {
  const { path, message, unknownKey } = problem;
  const node = nodeAt(root, ...path);
  if (unknownKey) {
    report.error(keyPlaceOf(node), unknownField(String(path.at(-1)), node, message.split(' ')));
  } else if (node.content === undefined) {
    report.error(node, `${subjectOf(path)} is required`);
  } else {
    // A map or a list may start on a later line than its key.
    const place = textOf(node) === undefined ? keyPlaceOf(node) : node.place;
    report.error({ ...node, place }, `${subjectOf(path)} ${message}${quotesHint(node, problem)}`);
  }
}

function quotesHint({ content }: YamlNode, { expected = [] }: Problem): string {
  const unquoted = typeof content === 'string' ? typeof typeScalar(content) : undefined;
  const wouldFit = (unquoted === 'number' || unquoted === 'boolean') && expected.includes(unquoted);
  return wouldFit ? '; write it without quotes' : '';
}

function subjectOf(path: Path): string {
  const key = path.findLast((step) => typeof step === 'string');
  if (key === undefined) return 'the document';
  return typeof path.at(-1) === 'number' ? `an item of "${key}"` : `"${key}"`;
}

function unknownField(key: string, node: YamlNode, known: readonly string[]): string {
  if (key.startsWith('\u00A0'))
    return 'this line is indented with no-break spaces; replace them with plain ones';
  const suggestion = didYouMean(key, known);
  if (suggestion) return `unknown field "${key}"${suggestion}`;
  // A key with no value may be the tail of a secret that held a comma.
  const name = node.content === null ? '' : ` "${key}"`;
  return `unknown field${name}; the fields here are ${known.join(', ')}`;
}

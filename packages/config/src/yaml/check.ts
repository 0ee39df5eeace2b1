import type { z } from 'zod';
import { descendants, entriesOf, nodeAt, type Path, textOf, valueOf, type YamlNode } from './node.js';
import { didYouMean, type Report } from './report.js';

type Issue = z.core.$ZodIssue;

interface Problem {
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

/**
 * Checks a node against a schema, reporting every problem at its place. The node is first mended as
 * Go's decoder would read it: a number or boolean where text belongs is its spelling, and an empty
 * value that the field does not take is no value.
 */
export function checkNode<T>(schema: z.ZodType<T>, node: YamlNode, report: Report): T | undefined {
  reportRepeatedKeys(node, report);
  for (;;) {
    const result = schema.safeParse(valueOf(node), { error: describeIssue });
    if (result.success) return result.data;
    const problems = result.error.issues.flatMap((issue) => problemsOf(issue, []));
    if (problems.filter((problem) => mend(node, problem)).length > 0) continue;
    for (const problem of problems) reportProblem(node, problem, report);
    return undefined;
  }
}

export function reportRepeatedKeys(node: YamlNode, report: Report): void {
  for (const { repeated, keyPlace, place } of descendants(node)) {
    if (repeated) report.error(keyPlace ?? place, 'this key is already in the same map');
  }
}

function mend(root: YamlNode, { path, expected, unknownKey }: Problem): boolean {
  const node = nodeAt(root, ...path);
  if (unknownKey) return false;
  const empty = node.content === '' || node.content === null;
  if (expected?.includes('string') && typeof node.content !== 'string' && node.spelling) {
    node.content = node.spelling;
    return true;
  }
  return empty && entriesOf(nodeAt(root, ...path.slice(0, -1))).delete(String(path.at(-1)));
}

function problemsOf(issue: Issue, parent: Path): Problem[] {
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
function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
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

function reportProblem(root: YamlNode, { path, message, unknownKey }: Problem, report: Report): void {
  const node = nodeAt(root, ...path);
  const key = path.findLast((step) => typeof step === 'string');
  const subject = typeof path.at(-1) === 'number' ? `an item of "${key}"` : key ? `"${key}"` : 'the document';
  if (unknownKey) {
    const suggestion = didYouMean(key ?? '', message.split(' '));
    // A key with no value may be the tail of a secret that held a comma.
    const name = suggestion || node.content !== null ? ` ${subject}` : '';
    const cure = suggestion || `; the fields here are ${message.replaceAll(' ', ', ')}`;
    report.error(node.keyPlace ?? node.place, `unknown field${name}${cure}`);
  } else if (node.content === undefined) report.error(node, `${subject} is required`);
  else
    report.error(
      textOf(node) === undefined && node.keyPlace ? { ...node, place: node.keyPlace } : node,
      `${subject} ${message}`,
    );
}

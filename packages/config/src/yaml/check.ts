import type { z } from 'zod';
import { descendants, entriesOf, isAbsent, keyPlaceOf, nodeAt, valueOf, type YamlNode } from './node.js';
import { describeIssue, type Problem, problemsOf, reportProblem } from './problems.js';
import type { Report } from './report.js';

// A schema is used too few times to repay the code that zod would generate for it.
const PARSING = { error: describeIssue, jitless: true };

/**
 * Checks a node against a schema, reporting every problem at its place. The node is first mended as
 * Go's decoder would read it: a number or boolean where text belongs is its spelling, and an empty
 * value that the field does not take is no value.
 */
export function checkNode<T>(schema: z.ZodType<T>, node: YamlNode, report: Report): T | undefined {
  reportRepeatedKeys(node, report);
  for (;;) {
    const result = schema.safeParse(valueOf(node), PARSING);
    if (result.success) return result.data;
    const problems = result.error.issues.flatMap((issue) => problemsOf(issue));
    const mended = problems.filter((problem) => mend(node, problem));
    if (mended.length > 0) continue;
    for (const problem of problems) reportProblem(node, problem, report);
    return undefined;
  }
}

/** One part of a checked document, unless it has faults: the sound parts can still be looked into. */
export function soundPart<T>(schema: z.ZodType<T>, node: YamlNode): T | undefined {
  return schema.safeParse(isAbsent(node) ? {} : valueOf(node), PARSING).data;
}

export function reportRepeatedKeys(node: YamlNode, report: Report): void {
  for (const entry of descendants(node)) {
    if (entry.repeated) report.error(keyPlaceOf(entry), 'this key is already in the same map');
  }
}

function mend(root: YamlNode, { path, expected, unknownKey }: Problem): boolean {
  if (unknownKey) return false;
  const node = nodeAt(root, ...path);
  if (expected?.includes('string') && typeof node.content !== 'string' && node.spelling) {
    node.content = node.spelling;
    return true;
  }
  const empty = node.content === '' || node.content === null;
  const parent = nodeAt(root, ...path.slice(0, -1));
  return empty && entriesOf(parent).delete(String(path.at(-1)));
}

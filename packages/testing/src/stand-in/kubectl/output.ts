import { ApiError } from '../api/errors.js';
import { qualified, type Resource } from '../api/resources.js';
import { messageOf, print } from '../output.js';

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 4));
}

export function printList(items: readonly object[]): void {
  printJson({ apiVersion: 'v1', items, kind: 'List', metadata: { resourceVersion: '' } });
}

/** As in `deployment.apps/web created`. */
export function printOutcome(resource: Resource, name: string, outcome: string): void {
  print(`${qualified(resource.kind.toLowerCase(), resource)}/${name} ${outcome}`);
}

export function reportFailure(error: unknown): void {
  process.stderr.write(`${describe(error)}\n`);
  process.exitCode = 1;
}

function describe(error: unknown): string {
  if (!(error instanceof ApiError)) return `error: ${messageOf(error)}`;
  if (error.reason === 'Unauthorized') return 'error: You must be logged in to the server (Unauthorized)';
  return `Error from server (${error.reason}): ${error.message}`;
}

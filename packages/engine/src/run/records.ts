import type { Target } from '../declare/declaration.js';
import { type HostRecord, recordText } from '../observe/record.js';
import { installVariables, type Run } from './context.js';

/** The record of a host whose change is still to come. */
export function recordAsItStands({ facts, record }: Target): HostRecord {
  return facts.record ?? { ...record, binary: undefined };
}

/** Writes the record, and touches nothing else on the host. */
export async function writeRecord(run: Run, target: Target, record: HostRecord): Promise<void> {
  const variables = { SHA256: '', RECORD: recordText(record), PLACEHOLDER: '', ENABLE: false };
  await run.shell(target).run('record', { ...installVariables(target), ...variables });
}

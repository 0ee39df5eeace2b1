import pMap from 'p-map';
import { compareFiles } from '../../compare/files.js';
import { itemsOf } from '../../compare/difference.js';
import type { Target } from '../../declare/declaration.js';
import type { Run, StepOf } from '../context.js';
import { deliver } from '../deliver.js';
import { filesNamed } from '../host-files.js';

export const FILES_AT_ONCE = 4;

export async function placeFiles(run: Run, { host, action }: StepOf<'place-files'>): Promise<void> {
  const target = run.target(host);
  await keepOriginals(run, target);
  await pMap(filesNamed(target, action.files), (file) => deliver(run, target, file, true), {
    concurrency: FILES_AT_ONCE,
  });
}

/** Copies the files that we did not create, and are about to replace for the first time. */
export async function keepOriginals(run: Run, target: Target): Promise<void> {
  const { files, record, originals } = target.facts;
  const theirs = itemsOf(compareFiles(target)).filter(
    (path) => files[path] && !originals.includes(path) && !record?.created?.includes(path),
  );
  if (theirs.length > 0) await run.shell(target).run('keep-originals', { ORIGINALS: theirs });
}

export async function retireFiles(run: Run, { host, action }: StepOf<'retire-files'>): Promise<void> {
  const target = run.target(host);
  const stays = (path: string): boolean => !target.dropped.includes(path);
  const record = run.record(target, ({ files = {}, created = [] }) => ({
    files: Object.fromEntries(Object.entries(files).filter(([path]) => stays(path))),
    created: created.filter(stays),
  }));
  await run
    .shell(target)
    .run('retire-files', { REMOVED: action.removed, RESTORED: action.restored, RECORD: record });
}

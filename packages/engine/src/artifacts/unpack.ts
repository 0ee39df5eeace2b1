import { createReadStream } from 'node:fs';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { K0swayError, messageOf } from '@k0sway/secrets';
import { extract } from 'tar-stream';

/** One file of a gzipped tar archive, by its base name. */
export async function readMember(archive: string, name: string): Promise<Buffer> {
  const entries = extract();
  let content: Buffer | undefined;
  const read = async (): Promise<void> => {
    for await (const entry of entries) {
      if (entry.header.type === 'file' && posix.basename(entry.header.name) === name)
        content = await buffer(entry);
      else entry.resume();
    }
  };
  let cause = 'it is not in there';
  await Promise.all([pipeline(createReadStream(archive), createGunzip(), entries), read()]).catch(
    (error: unknown) => {
      [content, cause] = [undefined, messageOf(error)];
    },
  );
  if (content) return content;
  throw new K0swayError('bad-archive', `Could not take ${name} from ${archive}: ${cause}.`, {
    hint: "Use its makers' .tar.gz release.",
  });
}

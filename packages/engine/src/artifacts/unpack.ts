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
  const find = async (): Promise<Buffer> => {
    let content: Buffer | undefined;
    for await (const entry of entries) {
      const wanted = entry.header.type === 'file' && posix.basename(entry.header.name) === name;
      if (wanted) content = await buffer(entry);
      else entry.resume();
    }
    if (!content) throw new Error('it is not in there');
    return content;
  };
  try {
    const [, content] = await Promise.all([
      pipeline(createReadStream(archive), createGunzip(), entries),
      find(),
    ]);
    return content;
  } catch (error) {
    throw new K0swayError('bad-archive', `Could not take ${name} from ${archive}: ${messageOf(error)}.`, {
      hint: "Use its makers' .tar.gz release.",
    });
  }
}

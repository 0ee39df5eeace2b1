import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Testbed } from './testbed.js';

const OCI = 'application/vnd.oci.image';

/** A registry for the hosts, in which every name is busybox. `askedBy` gathers the addresses that pull. */
export async function startRegistry(bed: Testbed) {
  const blobs = new Map<string, Buffer>();
  const keep = (mediaType: string, content: Buffer) => {
    const digest = `sha256:${createHash('sha256').update(content).digest('hex')}`;
    blobs.set(digest, content);
    return { mediaType, digest, size: content.length };
  };
  const keepJson = (kind: string, value: object) =>
    keep(`${OCI}.${kind}.v1+json`, Buffer.from(JSON.stringify(value)));
  const archive = await bed.sh(bed.names[0]!, 'tar -C /usr/bin -c busybox | base64');
  const layer = keep(`${OCI}.layer.v1.tar`, Buffer.from(archive, 'base64'));
  const rootfs = { type: 'layers', diff_ids: [layer.digest] };
  const config = keepJson('config', { architecture: 'amd64', os: 'linux', rootfs });
  const manifest = keepJson('manifest', { schemaVersion: 2, config, layers: [layer] });

  const askedBy = new Set<string>();
  const server = createServer(({ url = '', socket }, response) => {
    askedBy.add(socket.remoteAddress!);
    const digest = /sha256:\w+/.exec(url)?.[0] ?? manifest.digest;
    const content = blobs.get(digest)!;
    const headers = { 'content-type': manifest.mediaType, 'content-length': content.length };
    response.writeHead(200, { ...headers, 'docker-content-digest': digest }).end(content);
  });
  await once(server.listen(0, bed.sandbox.gateway).unref(), 'listening');
  return { url: `http://${bed.sandbox.gateway}:${(server.address() as AddressInfo).port}`, askedBy };
}

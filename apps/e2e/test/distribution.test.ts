import { randomBytes } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { beforeAll, expect, it } from 'vitest';
import { patiently, REAL, SLOW, VERSIONS } from '../support/environment.js';
import { scenario } from '../support/scenario.js';

const MIB = 1 << 20;

scenario('bringing the binary to the hosts', { controllers: 1, workers: 7 }, (bed) => {
  let size: number;
  const workers = (...numbers: number[]) => numbers.map((number) => `worker-${number}`);

  /** Replaces a host's rules for what comes in, and starts to count the bytes that SSH brings. */
  const filter = (name: string, ...rules: string[]) =>
    bed.sh(
      name,
      'nft -f -',
      `table inet test; delete table inet test; table inet test { chain in {
        type filter hook input priority 0; ${rules.map((rule) => `${rule};`).join(' ')} tcp dport 22 counter;
      }; }`,
    );
  const received = async (name: string) =>
    Number(/counter packets \d+ bytes (\d+)/.exec(await bed.sh(name, 'nft list table inet test'))![1]);
  const uploadedTo = async (names: string[]) => {
    const bytes = await Promise.all(names.map(received));
    return names.filter((_, index) => bytes[index]! > size);
  };
  const join = (...names: string[]) => {
    bed.list(...bed.names, ...names);
    return bed.ok('apply');
  };

  beforeAll(async () => {
    if (!REAL) bed.use(VERSIONS.new, await bed.sandbox.standInBinary(VERSIONS.new, {}, 40 * MIB));
    ({ size } = await stat(bed.host('worker-1').k0sBinaryPath));
    await Promise.all(bed.names.map((name) => filter(name)));
  });

  it('resumes an upload after a cut connection, and after a killed run', async () => {
    const staged = async () =>
      Number(await bed.sh('controller-1', 'cat /usr/local/bin/.k0s.* 2>/dev/null | wc -c'));
    const allow = (megabytes: number) =>
      filter('controller-1', `tcp dport 22 quota over ${megabytes} mbytes drop`);
    bed.list('controller-1');
    await allow(14);
    await bed.save();

    const killed = bed.spawn('apply');
    await expect.poll(staged, patiently).toBeGreaterThan(13 * MIB);
    await bed.sandbox.cutSsh('controller-1');
    await allow(14);
    await expect.poll(staged, patiently).toBeGreaterThan(20 * MIB);
    killed.kill('SIGKILL');
    await killed;
    await bed.sandbox.cutSsh('controller-1');
    await filter('controller-1');
    await bed.ok('apply');

    // It sends up to one SSH window before it learns where to go on.
    expect(await received('controller-1')).toBeLessThan(size * 1.01 - 16 * MIB);
  });

  it('does not hash an unchanged binary again, and finds a changed one of the same size and time', async () => {
    const tally = '#!/bin/sh\nreadlink /proc/self/fd/0 >>/root/hashed\nexec /usr/bin/openssl "$@"\n';
    await bed.sh(
      'controller-1',
      'cd /usr/local/bin && cat >openssl && chmod +x openssl && : >/root/hashed',
      tally,
    );
    await bed.ok('apply');
    expect(await bed.sh('controller-1', 'cat /root/hashed')).toBe('');

    const keepingSizeAndTime = (edit: string) =>
      bed.sh(
        'controller-1',
        `cd /usr/local/bin && cp -p k0s /root/k0s && ${edit} && touch -r k0s /root/k0s && mv /root/k0s k0s`,
      );
    const setLastByte = (byte: string) =>
      keepingSizeAndTime(`printf '${byte}' | dd of=/root/k0s bs=1 seek=${size - 1} conv=notrunc 2>/dev/null`);
    const last = await bed.sh('controller-1', 'tail -c 1 /usr/local/bin/k0s | od -An -to1');
    await setLastByte('x');
    expect((await bed.run('drift')).differences).toContainEqual(
      expect.objectContaining({ subject: 'binary' }),
    );
    expect(await bed.sh('controller-1', 'cat /root/hashed')).toContain('/usr/local/bin/k0s');
    await setLastByte(`\\${last}`);
  });

  it('sends it once, past a slow first host, directly to one that is cut off from its peers, and leaves nothing listening', async () => {
    await filter('worker-1', 'tcp dport 22 limit rate over 300 kbytes/second drop');
    await bed.sh('worker-4', 'iptables -A OUTPUT -p tcp --dport 20000:30000 -m state --state NEW -j REJECT');

    await join(...workers(1, 2, 3, 4, 5));

    expect(await uploadedTo(workers(1, 2, 3, 4, 5))).toEqual(workers(2, 4));
    expect(Object.values(await bed.everywhere('pgrep -a systemd-socket; true')).join('')).toBe('');
  });

  it('sends a file of the operator’s to each host itself, as it may hold secrets', async () => {
    const names = workers(2, 3, 5);
    const src = await bed.write('private.bin', randomBytes(20 * MIB));
    for (const name of names) bed.host(name).files = [{ src, dst: '/opt/private.bin' }];
    await Promise.all(names.map((name) => filter(name)));

    await bed.ok('apply');

    for (const name of names) expect(await received(name), name).toBeGreaterThan(20 * MIB);
  });

  it.runIf(SLOW)('gives up on a peer that goes silent', async () => {
    await filter('worker-7', 'tcp sport 20000-30000 quota over 5 mbytes drop');
    await join(...workers(6, 7));
    expect(await uploadedTo(workers(6, 7))).toEqual(workers(6, 7));
  });
});

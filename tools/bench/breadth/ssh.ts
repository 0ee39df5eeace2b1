import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { createConnector } from '@k0sway/transport';
import { SshConfig } from '../../../packages/transport/src/ssh/config.js';
import { KnownHostsFile } from '../../../packages/transport/src/ssh/known-hosts.js';
import { Settings } from '../../../packages/transport/src/ssh/settings.js';
import { addressOf } from '../scale/document.js';
import type { Case } from './case.js';
import { discard, MIB, secretText, times } from './inputs.js';

/** As OpenSSH writes a name under HashKnownHosts: each with a salt of its own. */
function hashed(name: string): string {
  const salt = Buffer.from(name.padEnd(20));
  return `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')}`;
}

/** Every host of the file is looked up, as its login would. */
function knownHosts(work: string, size: number, written: (name: string) => string): Case {
  return {
    work,
    input: [size, 'hosts'],
    async prepare(count, scratch) {
      const names = times(count, addressOf);
      const lines = names.map((name, index) => `${written(name)} ssh-ed25519 ${secretText(index)}\n`);
      const path = await scratch.write('known_hosts', lines.join(''));
      return () => {
        const file = new KnownHostsFile(path);
        for (const [index, name] of names.entries()) {
          file.keys(name, '@cert-authority');
          file.keysAtAGlance(name);
          file.keys(name, '@revoked');
          assert.ok(file.vouchesFor(name, secretText(index)));
        }
      };
    },
  };
}

export const SSH: Case[] = [
  {
    work: '`Transport.run`, local, through `cat`',
    input: [10, 'MiB'],
    async prepare(mebibytes, scratch) {
      const connector = createConnector(scratch);
      scratch.servers.push(connector);
      const [transport, stdin] = [connector.open({ type: 'local' }), Buffer.alloc(mebibytes * MIB)];
      const command = { script: 'cat', privileged: false, timeoutMs: 60_000, stdin };
      return async () => assert.equal((await transport.run({ ...command, stdout: discard() })).exitCode, 0);
    },
  },
  knownHosts('known_hosts lookups', 100, (name) => name),
  knownHosts('known_hosts lookups, hashed by OpenSSH', 500, hashed),
  {
    work: 'ssh_config lookups',
    input: [100, 'hosts'],
    async prepare(count, scratch) {
      const blocks = times(
        count,
        (index) => `Host node-${index}\n  HostName ${addressOf(index)}\n  User ops\n`,
      );
      const path = await scratch.write('ssh_config', blocks.join(''));
      return () => {
        const config = new SshConfig(scratch.dir);
        for (let index = 0; index < count; index++) {
          const settings = new Settings();
          config.apply(path, `node-${index}`, settings);
          assert.equal(settings.word('hostname'), addressOf(index));
        }
      };
    },
  },
];

import { join } from 'node:path';
import { excerpt, transportError } from '../errors.js';
import type { Context } from '../ssh/context.js';
import { pathWord, Settings } from '../ssh/settings.js';
import { aliasOf, ownSettings, type RemoteConnection } from '../ssh/target.js';
import { Cache } from '../support/cache.js';
import { expandHome, readIfPresent } from '../support/files.js';

export function optionArguments(entries: Iterable<readonly [string, string]>): string[] {
  return [...entries].flatMap(([key, value]) => ['-o', `${key}=${value}`]);
}

/** The user's ssh_config followed by our defaults, which is the only way to make them yield to it. */
export class SystemConfig {
  readonly #context: Context;
  readonly #files = new Cache<string>();
  readonly #evaluated = new Cache<Promise<Settings>>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Asks ssh what it would do, without connecting. */
  async evaluate(
    connection: RemoteConnection,
    reason: string,
  ): Promise<{ path: string; settings: Settings }> {
    const configPath = connection.type === 'openssh' ? connection.configPath : undefined;
    const path = this.#files.obtain(configPath ?? '', () => this.#write(configPath));
    const own = ownSettings(connection, this.#context);
    const args = ['-G', '-F', path, ...optionArguments(own.entries), '--', aliasOf(connection)];
    return {
      path,
      settings: await this.#evaluated.obtain(args.join('\0'), () => this.#ask(args, own, reason)),
    };
  }

  #write(configPath: string | undefined): string {
    const { home, configFiles, scratch } = this.#context;
    const paths = configPath ? [expandHome(configPath, home)] : configFiles;
    const texts = paths.map(readIfPresent);
    if (configPath && texts[0] === undefined) {
      throw transportError('invalid-connection', `The ssh_config file ${configPath} does not exist`);
    }
    const knownHosts = ['known_hosts', 'known_hosts2'].map((name) => pathWord(join(home, '.ssh', name)));
    const defaults = `User root\nBatchMode yes\nStrictHostKeyChecking accept-new\nUserKnownHostsFile ${knownHosts.join(' ')}\n`;
    return scratch.write([...texts, defaults].join('\nMatch all\n'));
  }

  async #ask(args: string[], own: Settings, reason: string): Promise<Settings> {
    const { execa } = await import('execa');
    const leave = await this.#context.handshakes.enter();
    const result = await execa('ssh', args, {
      env: this.#context.env,
      extendEnv: false,
      reject: false,
      stdin: 'ignore',
      timeout: 30_000,
    });
    leave();
    if (result.code === 'ENOENT') {
      const message = `The ssh program is needed for ${reason}, and is not installed`;
      throw transportError('invalid-connection', message, { hint: 'Install the OpenSSH client.' });
    }
    if (result.failed) {
      const complaint = excerpt(result.stderr.replaceAll(args[2] ?? '', 'ssh_config')) || 'no answer';
      throw transportError('invalid-connection', `ssh refuses the settings of ${args.at(-1)}: ${complaint}`);
    }
    const settings = new Settings();
    // ssh prints paths without quotes, so a list of them is better taken from the connection.
    for (const [key, value] of own.entries) if (key.endsWith('knownhostsfile')) settings.add(key, value);
    for (const [, key = '', value = ''] of result.stdout.matchAll(/^(\S+) (.*)$/gm)) {
      settings.add(key, key === 'identityfile' || key === 'identityagent' ? JSON.stringify(value) : value);
    }
    return settings;
  }
}

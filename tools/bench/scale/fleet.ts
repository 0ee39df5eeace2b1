import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type MaybeSensitive, reveal } from '@k0sway/secrets';
import type { Command, CommandResult, Connection, Connector, Transport } from '@k0sway/transport';
import { split } from 'shlex';
import { SimulatedApi } from './api.js';
import { type Inputs, type Sections, SimulatedHost } from './host.js';

const ADMIN_KUBECONFIG = JSON.stringify({
  clusters: [{ cluster: {} }],
  users: [{ user: { token: 'simulated' } }],
});

/** Hosts that exist only in memory. It opens no socket. */
export class Fleet implements Connector {
  readonly api = new SimulatedApi();
  commands = 0;
  stackFiles = 0;
  readonly #hosts = new Map<string, SimulatedHost>();

  open(connection: Connection): Transport {
    const address = 'address' in connection ? connection.address : '';
    const host = this.#hosts.get(address) ?? new SimulatedHost(address, this.api);
    this.#hosts.set(address, host);
    return { run: (command) => this.#run(host, command), close: () => this.close() };
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  async #run(host: SimulatedHost, { variables = {}, stdin = '', stdout }: Command): Promise<CommandResult> {
    this.commands++;
    await nextTurn();
    const inputs = Object.fromEntries(
      Object.entries(variables).map(([name, value]) => [name, reveal(value)]),
    );
    // The lock and the listeners announce themselves, and last until their input ends.
    stdout?.write('HOLDER' in inputs ? 'held \n' : `listening ${inputs.PORTS}\n`);
    const input = stdin instanceof Readable ? await text(stdin) : reveal(stdin as MaybeSensitive);
    const { '': lead = '', ...sections } = this.#answer(host, inputs, input);
    if (inputs.RECORD) host.keepRecord(inputs.RECORD);
    if ('RESET_ARGUMENTS' in inputs) host.reset();
    const printed = Object.entries(sections).map(([name, body]) => `\n${inputs.BOUNDARY} ${name}\n${body}`);
    return { exitCode: 0, stdout: lead + printed.join(''), stderr: '' };
  }

  /** A script is known by its inputs. Those not named here succeed in silence. */
  #answer(host: SimulatedHost, inputs: Inputs, input: string): Sections {
    const { QUERIES, ARGUMENTS, STACK } = inputs;
    if (QUERIES !== undefined) return 'FILES' in inputs ? host.probe(inputs) : host.query(QUERIES);
    if (inputs.API_PATH) {
      const verb = 'OBJECT' in inputs ? 'create' : 'get';
      return { '': this.api.kubectl([verb, '--raw', inputs.API_PATH], input) };
    }
    if (ARGUMENTS === 'kubeconfig admin') return { '': ADMIN_KUBECONFIG };
    if (ARGUMENTS !== undefined) return { '': this.api.kubectl(split(ARGUMENTS), input) };
    if ('JOIN_TOKEN' in inputs) return host.start(inputs);
    if ('ENTRY' in inputs) return host.history(inputs);
    if ('INSTALL_ARGUMENTS' in inputs) host.prepare(inputs);
    if (inputs.PATCHES) this.api.patchNodes(split(inputs.PATCHES));
    if (inputs.PROGRAM) host.transact(inputs);
    if (inputs.MARK) host.markRoll(inputs.MARK);
    if (STACK !== undefined) this.stackFiles += host.writeStack(STACK, input);
    return {};
  }
}

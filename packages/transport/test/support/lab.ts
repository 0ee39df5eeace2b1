import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, vi } from 'vitest';
import { type ConnectorOptions, createConnector, type TransportEvent } from '../../src/index.js';

export const user = userInfo().username;
export const REMOTE_KINDS = ['ssh', 'openssh'] as const;
type Kind = (typeof REMOTE_KINDS)[number];

const SSHD_SETTINGS = [
  'PidFile none',
  'StrictModes no',
  'UsePAM no',
  'PermitUserRC no',
  'LogLevel VERBOSE',
  'PasswordAuthentication no',
  'KbdInteractiveAuthentication no',
];

export function findProgram(name: string) {
  const folders = [...process.env.PATH!.split(':'), '/usr/sbin', '/usr/local/sbin'];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** Real sshd processes on loopback, with keys and homes in a folder that goes with the test file. */
export function createLab() {
  const root = mkdtempSync(join(tmpdir(), 'k0sway-test-'));
  const afterTest: (() => unknown)[] = [];
  const afterFile: (() => unknown)[] = [];
  let count = 0;
  afterEach(() => Promise.all(afterTest.splice(0).map((undo) => undo())));
  afterAll(() => {
    for (const undo of afterFile) undo();
    rmSync(root, { recursive: true, force: true });
  });

  const path = (name = 'file') => join(root, `${name}-${count++}`);

  function write(file: string, text: string, mode = 0o600) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode });
    return file;
  }

  function key(type = 'ed25519', passphrase = '', ...flags: string[]) {
    const file = path('key');
    const bits = type === 'rsa' ? ['-b', '2048'] : [];
    execFileSync('ssh-keygen', [
      '-q',
      '-a',
      '1',
      '-t',
      type,
      ...bits,
      '-N',
      passphrase,
      '-f',
      file,
      ...flags,
    ]);
    return {
      path: file,
      text: readFileSync(file, 'utf8'),
      public: readFileSync(`${file}.pub`, 'utf8').split(/\s/).slice(0, 2).join(' '),
      fingerprint: execFileSync('ssh-keygen', ['-lf', `${file}.pub`], { encoding: 'utf8' }).split(' ')[1]!,
    };
  }

  const clientKey = key();
  const hostKey = key();

  async function listen(onSocket: (socket: Socket) => void, host = '127.0.0.1') {
    const sockets = new Set<Socket>();
    const server = createServer({ noDelay: true }, (socket) => {
      sockets.add(socket.on('error', () => undefined));
      onSocket(socket);
    });
    await once(server.listen(0, host), 'listening');
    const close = () => {
      server.close();
      for (const socket of sockets) socket.destroy();
    };
    afterFile.push(close);
    return { port: (server.address() as AddressInfo).port, sockets, close };
  }

  async function freePort() {
    const { port, close } = await listen(() => undefined);
    close();
    return port;
  }

  async function sshd({
    config = [] as string[],
    hostKeys = [hostKey],
    authorized = [clientKey.public],
    address = '127.0.0.1',
    env = {},
  } = {}) {
    const port = await freePort();
    const variables = Object.entries({ HOME: root, ...env }).map(([name, value]) => `${name}=${value}`);
    const lines = [
      `ListenAddress [${address}]:${port}`,
      ...hostKeys.map((item) => `HostKey ${item.path}`),
      `AuthorizedKeysFile ${write(path('authorized'), authorized.join('\n'))}`,
      `SetEnv ${variables.join(' ')}`,
      ...config,
      ...SSHD_SETTINGS,
    ];
    // sshd insists on this empty folder when it runs as root.
    if (process.getuid!() === 0) mkdirSync('/run/sshd', { recursive: true });
    const child = spawn(findProgram('sshd')!, ['-D', '-e', '-f', write(path('sshd'), lines.join('\n'))]);
    afterFile.push(() => child.kill());
    let log = '';
    child.stderr.on('data', (chunk) => (log += chunk));
    await vi.waitFor(() => log.includes('Server listening') || Promise.reject(new Error(log)), {
      timeout: 20_000,
      interval: 5,
    });
    return { port, count: (text: string) => log.split(text).length - 1 };
  }

  /** Stands between a client and sshd, to drop or freeze connections. */
  async function relay(port: number, hangUps = 0) {
    const upstreams: Socket[] = [];
    const server = await listen((socket) => {
      if (hangUps-- > 0) return void socket.end();
      const upstream = connect({ port, host: '127.0.0.1', noDelay: true }).on('error', () => undefined);
      upstreams.push(upstream);
      socket.pipe(upstream).pipe(socket);
      socket.on('close', () => upstream.destroy());
    });
    return {
      port: server.port,
      reset: () => server.sockets.forEach((socket) => socket.destroyed || socket.resetAndDestroy()),
      freeze: () => upstreams.forEach((upstream) => upstream.unpipe()),
    };
  }

  async function agent(...keyPaths: string[]) {
    const socket = path('agent');
    const child = spawn('ssh-agent', ['-D', '-a', socket]);
    afterFile.push(() => child.kill());
    await once(child.stdout, 'data');
    execFileSync('ssh-add', ['-q', ...keyPaths], { env: { PATH: process.env.PATH, SSH_AUTH_SOCK: socket } });
    return socket;
  }

  /** An operator with an empty home. */
  function client(options: ConnectorOptions = {}) {
    const home = path('home');
    const events: TransportEvent[] = [];
    const env = { PATH: process.env.PATH, HOME: home, ...options.env };
    const systemSshConfig = join(home, '.ssh/system');
    const connector = createConnector({
      ...options,
      env,
      systemSshConfig,
      onEvent: (event) => events.push(event),
    });
    afterTest.push(() => connector.close());
    return {
      ...connector,
      env,
      systemSshConfig,
      events,
      knownHosts: join(home, '.ssh/known_hosts'),
      write: (name: string, text: string) => write(join(home, '.ssh', name), text),
      usedSystemSsh: () => JSON.stringify(events).includes('using system ssh'),
      hello: async (connection: Parameters<typeof connector.open>[0]) =>
        (await connector.open(connection).run(command('echo hello'))).stdout,
    };
  }

  function login<K extends Kind>(type: K, port: number, more = {}) {
    return {
      type,
      address: '127.0.0.1',
      port,
      user,
      keyPath: clientKey.path,
      options: {},
      multiplex: true,
      ...more,
    };
  }

  return { path, write, key, clientKey, hostKey, listen, freePort, sshd, relay, agent, client, login };
}

export function command(script: string, more = {}) {
  return { script, privileged: false, timeoutMs: 50_000, ...more };
}

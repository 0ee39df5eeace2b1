import { isController } from '@k0sway/config';
import pMap from 'p-map';
import type { Declaration, Target } from '../../declare/declaration.js';
import { externalServer, insideAddress, peerAddress } from '../../declare/endpoints.js';
import { servedPorts } from '../../declare/firewall.js';
import {
  apiPort,
  ETCD_PEER_PORT,
  joinPort,
  konnectivityPort,
  KUBELET_PORT,
} from '../../declare/k0s-config.js';
import { futureControllers } from '../../declare/roster.js';
import type { Problem } from '../../errors.js';
import { linesOf } from '../../host/sections.js';
import type { Session } from '../../session.js';

const LISTEN_SECONDS = 120;
const HOSTS_AT_ONCE = 100;

interface Route {
  from: Target;
  to: Target;
  address: string;
  port: number;
}

/** Tries each connection that the new hosts will need. A port on which nothing can be made to listen is passed over. */
export async function portProblems(
  session: Session,
  declaration: Declaration,
  newcomers: readonly Target[],
): Promise<Problem[]> {
  const routes = neededRoutes(declaration, new Set(newcomers));
  const silent = Map.groupBy(
    routes.filter(({ to }) => !to.facts.process),
    ({ to }) => to,
  );
  const open = new Map<Target, string[]>();
  const listeners = await pMap(
    silent,
    async ([target, incoming]) => {
      const variables = {
        ADDRESS: target.privateAddresses[0],
        PORTS: portsOf(incoming),
        SECONDS_OPEN: LISTEN_SECONDS,
      };
      const listener = await session.shell(target.host).hold('listen', variables, { signal: session.signal });
      open.set(target, listener.firstLine.split(' '));
      return listener;
    },
    { concurrency: HOSTS_AT_ONCE },
  );
  try {
    // A k0s that is still starting or joining holds some of its ports and not others.
    await pMap(
      Map.groupBy(
        routes.filter(({ to }) => to.facts.process),
        ({ to }) => to,
      ),
      async ([target, incoming]) => open.set(target, await heldPorts(session, target, incoming)),
      { concurrency: HOSTS_AT_ONCE },
    );
    const testable = routes.filter(({ to, port }) => open.get(to)?.includes(String(port)));
    const tried = await pMap(
      Map.groupBy(testable, ({ from }) => from),
      ([from, outgoing]) => closedRoutes(session, from, outgoing),
      {
        concurrency: HOSTS_AT_ONCE,
      },
    );
    return tried.flat().map(({ from, to, address, port }) => ({
      code: 'port-closed',
      host: from.host.name,
      message: `cannot reach ${to.host.name} at ${address} on port ${port}.`,
      cure: 'Open it in the firewall, or state a `privateAddress` that can be reached.',
    }));
  } finally {
    await Promise.all(listeners.map((listener) => listener.release()));
  }
}

function portsOf(routes: readonly Route[]): string {
  return [...new Set(routes.map(({ port }) => port))].join(' ');
}

async function heldPorts(session: Session, { host }: Target, incoming: readonly Route[]): Promise<string[]> {
  const { stdout } = await session
    .shell(host)
    .run('held-ports', { PORTS: portsOf(incoming) }, { signal: session.signal });
  return linesOf(stdout);
}

async function closedRoutes(session: Session, from: Target, routes: readonly Route[]): Promise<Route[]> {
  const label = ({ address, port }: Route): string => `${address} ${port}`;
  const { stdout } = await session
    .shell(from.host)
    .run('connect', { TARGETS: routes.map(label) }, { signal: session.signal });
  const closed = new Set(linesOf(stdout));
  return routes.filter((route) => closed.has(label(route)));
}

function neededRoutes(declaration: Declaration, newcomers: ReadonlySet<Target>): Route[] {
  const controllers = futureControllers(declaration).filter(
    (target) => newcomers.has(target) || target.facts.apiReady,
  );
  const [sponsor] = controllers;
  if (!sponsor) return [];
  const routes = (from: Target, to: Target, ports: number[]): Route[] =>
    ports
      .filter(
        (port) => from !== to && servedPorts(to).includes(port) && (newcomers.has(from) || newcomers.has(to)),
      )
      .map((port) => ({
        from,
        to,
        port,
        address: port === ETCD_PEER_PORT ? peerAddress(to) : insideAddress(to),
      }));

  const { config } = sponsor;
  const workers = [...newcomers].filter(({ host }) => !isController(host.role));
  const tunnelled = servedPorts(sponsor).includes(konnectivityPort(config));
  return [
    ...controllers.flatMap((from) =>
      controllers.flatMap((to) =>
        routes(from, to, [ETCD_PEER_PORT, ...(to === sponsor ? [joinPort(config)] : [])]),
      ),
    ),
    ...(externalServer(config)
      ? []
      : workers.flatMap((worker) => routes(worker, sponsor, [apiPort(config), konnectivityPort(config)]))),
    // With konnectivity, the API server reaches kubelets through the workers' own connections.
    ...(tunnelled ? [] : workers.flatMap((worker) => routes(sponsor, worker, [KUBELET_PORT]))),
  ];
}

import type { Cluster, Host } from '@k0sway/config';
import { isK0swayError, K0swayError, messageOf, printable, Redactor } from '@k0sway/secrets';
import { type Connector, createConnector, type TransportEvent } from '@k0sway/transport';
import { Cache } from './artifacts/cache.js';
import type { EngineEvent } from './events.js';
import type { Extension } from './extend/extension.js';
import { Shell } from './host/shell.js';
import { Listeners } from './listeners.js';
import { RunLog } from './run-log.js';
import { defaultStore, type Store, storesBeside } from './store.js';

/** What every operation accepts. */
export interface EngineOptions {
  signal?: AbortSignal;
  /** If it throws or rejects, the run stops at its next safe point. */
  onEvent?: (event: EngineEvent) => void;
  /** Your own way to reach hosts. It is left open. */
  connector?: Connector;
  /** Defaults to `.k0sway/` beside the cluster file. */
  store?: Store;
  /** Learns each secret that the run comes by, such as join tokens. */
  redactor?: Redactor;
  /** Further preflight checks, drift checks and vetoes. */
  extensions?: readonly Extension[];
  env?: NodeJS.ProcessEnv;
}

/** What one operation on one cluster shares among its parts. */
export interface Session {
  cluster: Cluster;
  signal: AbortSignal;
  redactor: Redactor;
  store: Store;
  /** The stores of the other clusters in the file's folder, by name. */
  otherStores: () => Promise<Map<string, Store>>;
  listeners: Listeners;
  cache: Cache;
  extensions: readonly Extension[];
  emit: (event: EngineEvent) => void;
  shell: (host: Host) => Shell;
}

export async function withSession<T>(
  cluster: Cluster,
  options: EngineOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const { env = process.env, redactor = new Redactor() } = options;
  const listeners = new Listeners();
  const signal = AbortSignal.any([listeners.signal, ...(options.signal ? [options.signal] : [])]);
  const onEvent = listeners.guard('onEvent', options.onEvent);
  cluster.secrets.forEach((secret) => redactor.add(secret));
  const log = new RunLog();
  const emit = (event: EngineEvent): void => {
    const redacted = redactEvent(event, redactor);
    log.add(redacted);
    onEvent(redacted);
  };
  const connector =
    options.connector ?? createConnector({ env, onEvent: (event) => emit(fromTransport(event)) });
  const shells = new Map<Host, Shell>();
  const shell = (host: Host): Shell => {
    const known = shells.get(host) ?? new Shell(host, connector.open(host.connection), emit);
    shells.set(host, known);
    return known;
  };
  const cache = new Cache({ env, signal, emit });
  const store = forgiving(options.store ?? defaultStore(cluster), emit);
  const otherStores = async (): Promise<Map<string, Store>> =>
    options.store ? new Map() : storesBeside(cluster);
  try {
    const { extensions = [] } = options;
    const result = await work({
      cluster,
      signal,
      redactor,
      store,
      otherStores,
      listeners,
      cache,
      extensions,
      emit,
      shell,
    });
    listeners.signal.throwIfAborted();
    await log.save(store);
    return result;
  } catch (error) {
    log.add({ type: 'notice', message: redactor.text(messageOf(error)) });
    throw presentable(listeners.explain(error), signal, redactor, await log.save(store));
  } finally {
    if (!options.connector) await connector.close();
  }
}

/** The store keeps only evidence, so a folder that cannot be written stops nothing. */
function forgiving(store: Store, emit: Session['emit']): Store {
  let warned = false;
  const warn = (error: unknown): undefined => {
    if (!warned) emit({ type: 'notice', message: `The local store cannot be used: ${messageOf(error)}` });
    warned = true;
  };
  return {
    read: (name) => store.read(name).catch(warn),
    write: (name, text) => store.write(name, text).catch(warn),
    locate: (name) => store.locate?.(name) ?? name,
  };
}

function redactEvent(event: EngineEvent, redactor: Redactor): EngineEvent {
  if ('message' in event) return { ...event, message: redactor.text(event.message) };
  return 'error' in event && event.error ? { ...event, error: redactor.text(event.error) } : event;
}

function fromTransport(event: TransportEvent): EngineEvent {
  if (event.type === 'debug') return event;
  return {
    type: 'notice',
    message: `Recorded the key of ${event.address} in ${event.file}: ${event.fingerprint}`,
  };
}

/** Errors quote what hosts print, which may hold secrets and control characters. */
function presentable(error: unknown, signal: AbortSignal, redactor: Redactor, log: string): unknown {
  if (!isK0swayError(error)) {
    return signal.aborted ? new K0swayError('interrupted', 'Interrupted.', { kind: 'interrupted' }) : error;
  }
  const { code, kind, host, details } = error;
  const hint = error.hint && printable(redactor.text(error.hint));
  return new K0swayError(code, printable(redactor.text(error.message)), {
    kind,
    host,
    hint: kind === 'failed' ? `${hint ?? ''} The log of this run is ${log}.`.trim() : hint,
    details: { ...redactor.value(details), log },
  });
}

import type { Change, State } from './state.js';

/** How far a member's copy has got. */
interface Position {
  term: number;
  revision: number;
}

export interface Status extends Position {
  url: string;
  clusterId: string;
  etcdMinor: string;
  isLeader: boolean;
}

export type Message =
  | { type: 'status'; status: Status }
  | { type: 'replicate'; state: State }
  | { type: 'propose'; change: Change };

export interface Reply {
  status: Status;
  /** For a member that has fallen behind the leader. */
  state?: State;
  revision?: number;
}

export function comparePositions(one: Position, other: Position): number {
  return one.term - other.term || one.revision - other.revision;
}

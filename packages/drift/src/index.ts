export { compare, type Comparison, type Difference, type Moved } from './compare.js';
export { childPath, isMap, leaves, plain } from './leaves.js';
export { fingerprint, recordedAt, type Snapshot, snapshot } from './snapshot.js';
export { type Verdict, verdict } from './verdict.js';

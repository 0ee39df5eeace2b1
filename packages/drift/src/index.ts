export { compare, type Comparison, type Difference, type Moved, type Verdict, verdict } from './compare.js';
export { childPath, isMap, leaves, plain } from './leaves.js';
export { fingerprint, type Snapshot, snapshot } from './snapshot.js';

import { readlinkSync } from 'node:fs';
import { Arguments } from '../arguments.js';
import { print } from '../output.js';
import { findRunning } from '../service/running.js';

/** The fields of `k0s status -o json` that k0sctl reads. */
export function status(): void {
  const running = findRunning();
  if (!running) throw new Error('status: k0s is not running');
  const { pid, version, argv } = running;
  const service = new Arguments(argv);
  const [role] = service.words;
  print(
    JSON.stringify({
      Version: version,
      Pid: pid,
      Role: role,
      Workloads: role === 'worker' || service.isOn('enable-worker') || service.isOn('single'),
      Args: [readlinkSync(`/proc/${process.ppid}/exe`), ...argv],
    }),
  );
}

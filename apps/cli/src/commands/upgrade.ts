import { Flags, usageError } from '@k0sway/plugin-kit';
import { ChangeCommand, changeFlags, type ChangeResult } from '../change-command.js';

export class Upgrade extends ChangeCommand<typeof Upgrade> {
  static override summary = "Bring the hosts to the file's k0s version.";
  static override description =
    'Controllers go one at a time, then workers in a sliding window. A host that fails is rolled back, and the rollout halts.';
  static override examples = ['k0sway upgrade', 'k0sway upgrade --pool canary'];
  static override flags = {
    ...changeFlags,
    strategy: Flags.option({
      options: ['ssh', 'autopilot'] as const,
      summary: "autopilot hands the rollout to k0s's Autopilot, which has no rollback.",
    })(),
    detach: Flags.boolean({
      summary: 'Return once Autopilot has the plan. Run the command again to follow it.',
    }),
  };

  run(): Promise<ChangeResult> {
    const { strategy, detach } = this.flags;
    if (detach && strategy !== 'autopilot') throw usageError('--detach goes with --strategy autopilot.');
    return this.change({ scope: 'upgrade', strategy, detach });
  }
}

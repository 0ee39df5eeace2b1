import { ClusterCommand } from '@k0sway/plugin-kit';
import { isFrozen } from '../policy.js';

export default class Frozen extends ClusterCommand<typeof Frozen> {
  static override summary = 'Say whether restarts are refused today.';
  static override examples = ['k0sway frozen'];

  async run(): Promise<{ frozen: boolean }> {
    const { name } = await this.loadCluster();
    const frozen = isFrozen(name, new Date());
    this.output.print(`${name} is ${frozen ? 'frozen today' : 'open for restarts'}.`);
    return { frozen };
  }
}

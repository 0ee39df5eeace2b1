import type { Observation } from '../observe/facts.js';
import type { Session } from '../session.js';
import { cast } from './cast.js';
import { chartsOf } from './charts.js';
import type { Declaration } from './declaration.js';
import { departedHosts } from './departed.js';
import { recall } from './identity.js';
import type { Reach } from './intent.js';
import { withNodePreparation } from './node.js';
import { coversEveryController, isNewController, settingOf } from './setting.js';
import { declareTarget } from './target.js';

interface DeclareOptions extends Reach {
  /** Hold back charts that must wait for others, as a run does. Drift wants the whole file. */
  inOrder: boolean;
  /** Nodes and etcd members to remove that the file does not list. */
  strays?: readonly string[];
}

/** Looks up the digests that the run needs, and works out what each host should be. */
export async function declare(
  session: Session,
  observation: Observation,
  options: DeclareOptions,
): Promise<Declaration> {
  const { cluster } = session;
  const { hosts, live, unreachable } = observation;
  const { scope, selected } = options;
  const [castings, memory] = await Promise.all([cast(session, hosts, options), recall(session, hosts)]);
  const remembered = memory.hosts;

  const setting = settingOf(cluster, observation, castings, options);
  const { stated, heldCharts } = setting;
  const config = stated ?? setting.running;
  const unprepared = castings.map((casting) => declareTarget(casting, setting));
  const targets = withNodePreparation(unprepared, { cluster, config, remembered });

  const withStacks =
    scope === 'manifests' ||
    (scope === 'all' && coversEveryController(cluster, options)) ||
    castings.some(isNewController);
  const heldStacks = cluster.stacks.filter(({ after }) => after.some((name) => heldCharts.includes(name)));
  return {
    cluster,
    scope,
    whole: scope === 'all' && selected.size === cluster.hosts.length,
    targets,
    skipped: unreachable.map((dead) => ({
      ...dead,
      selected: selected.has(dead.host) && scope !== 'remove',
    })),
    departed: departedHosts(unreachable, remembered, options),
    memory,
    live,
    founder: targets.find(({ host }) => host === setting.founder),
    config,
    now: new Date(),
    dynamic: setting.dynamic,
    workers: setting.workers,
    stacks: withStacks ? cluster.stacks : undefined,
    charts: stated && chartsOf(stated),
    heldBack: [
      ...heldCharts.map((name) => `chart ${name}`),
      ...heldStacks.map(({ name }) => `stack ${name}`),
    ],
  };
}

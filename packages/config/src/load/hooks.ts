import type { HookAction, Hooks } from '../cluster.js';
import { entriesOf, itemsOf, keyPlaceOf, textOf, type YamlNode } from '../yaml/node.js';
import { didYouMean, type Report } from '../yaml/report.js';

const ACTIONS: readonly HookAction[] = ['connect', 'apply', 'install', 'upgrade', 'reset', 'backup'];

export function readHooks(node: YamlNode, report: Report): Hooks {
  const hooks: Hooks = {};
  for (const [action, stages] of knownEntries(node, ACTIONS, report)) {
    const stageNames = action === 'connect' ? ['after'] : ['before', 'after'];
    for (const [stage, list] of knownEntries(stages, stageNames, report)) {
      const commands = itemsOf(list).flatMap((item) => textOf(item) || []);
      hooks[action] = { ...hooks[action], [stage]: commands };
    }
  }
  return hooks;
}

/** k0sctl passes over hooks that it does not know, so those are warnings. */
function knownEntries<T extends string>(map: YamlNode, names: readonly T[], report: Report): [T, YamlNode][] {
  const known: [T, YamlNode][] = [];
  for (const [key, node] of entriesOf(map)) {
    const name = names.find((candidate) => candidate === key);
    if (name) known.push([name, node]);
    else report.warn(keyPlaceOf(node), `hooks under "${key}" never run${didYouMean(key, names)}`);
  }
  return known;
}

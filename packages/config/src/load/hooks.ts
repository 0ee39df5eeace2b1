import type { HookAction, Hooks } from '../cluster.js';
import { entriesOf, itemsOf, textOf, type YamlNode } from '../yaml/node.js';
import { didYouMean, type Report } from '../yaml/report.js';

const ACTIONS: readonly HookAction[] = ['connect', 'apply', 'install', 'upgrade', 'reset', 'backup'];

/** k0sctl passes over hooks that it does not know, so those are warnings. */
export function readHooks(node: YamlNode, report: Report): Hooks {
  function known<T extends string>(parent: YamlNode, names: readonly T[]): [T, YamlNode][] {
    return [...entriesOf(parent)].filter((entry): entry is [T, YamlNode] => {
      const [name, { keyPlace, place }] = entry;
      if (names.includes(name as T)) return true;
      report.warn(keyPlace ?? place, `hooks under "${name}" never run${didYouMean(name, names)}`);
      return false;
    });
  }

  const hooks: Hooks = {};
  for (const [action, stages] of known(node, ACTIONS)) {
    for (const [stage, list] of known(stages, action === 'connect' ? ['after'] : ['before', 'after'])) {
      const commands = itemsOf(list).flatMap((item) => textOf(item) || []);
      hooks[action] = { ...hooks[action], [stage]: commands };
    }
  }
  return hooks;
}

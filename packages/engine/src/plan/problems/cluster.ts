import { networkProblems } from '@k0sway/config';
import type { Declaration } from '../../declare/declaration.js';
import { futureControllers, isGoing, servingControllers } from '../../declare/roster.js';
import type { Problem } from '../../errors.js';

/** A new cluster needs ranges that do not overlap, and one that lives on needs a controller. */
export function shapeProblems(declaration: Declaration): Problem[] {
  const { targets, founder, config } = declaration;
  if (founder) {
    const addresses = targets.flatMap(({ privateAddresses }) => privateAddresses);
    return networkProblems(config, addresses).map((message) => ({
      code: 'network-overlap',
      message: `${message}.`,
      cure: 'Choose other ranges under spec.network.',
    }));
  }
  const losesAll =
    servingControllers(declaration).some(isGoing) && futureControllers(declaration).length === 0;
  if (!losesAll || targets.every(isGoing)) return [];
  const message = 'This would leave the cluster without a controller.';
  return [{ code: 'last-controller', message, cure: 'Add one first, or reset the whole cluster.' }];
}

/** A stack's directory that we did not make, and that holds other files than the declared ones. */
export function stackProblems(declaration: Declaration): Problem[] {
  const controllers = futureControllers(declaration).filter(({ intent }) => intent !== 'install');
  return (declaration.stacks ?? []).flatMap(({ name, files, release }) => {
    if (release || controllers.some(({ facts }) => facts.record?.stacks?.[name])) return [];
    const declared = new Set(files.map((file) => file.name));
    const taken = controllers.find(({ facts }) =>
      Object.keys(facts.stacks[name] ?? {}).some((file) => !declared.has(file)),
    );
    if (!taken) return [];
    const message = `already has a stack ${name}, with files that the cluster file does not declare.`;
    const cure = 'Choose another name, or declare all its files.';
    return [{ code: 'foreign-stack', host: taken.host.name, message, cure }];
  });
}

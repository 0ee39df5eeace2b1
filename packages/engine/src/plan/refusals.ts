import { decodeJoinToken, isController, networkProblems } from '@k0sway/config';
import { futureControllers, isStaying, servingControllers } from '../compare/membership.js';
import type { Declaration, Target } from '../declare/declaration.js';
import { peerAddress } from '../declare/endpoints.js';
import { installedRole } from '../declare/intent.js';
import { movedFixtures } from '../declare/fixtures.js';
import type { Problem } from '../errors.js';
import { goesBy } from '../host/select.js';
import { clusterIdReader, hasJoined } from '../observe/state.js';
import type { Draft } from './draft.js';

/** k0s's defaults for what cannot change once a cluster exists. */
const FIXED_FIELDS: Readonly<Record<string, readonly (string | null)[]>> = {
  'spec.network.podCIDR': [null, '10.244.0.0/16'],
  'spec.network.serviceCIDR': [null, '10.96.0.0/12'],
  'spec.network.provider': [null, 'kuberouter'],
  'spec.network.primaryAddressFamily': [null, 'IPv4'],
  'spec.storage.type': [null, 'etcd'],
};

/** A host that holds another CA than the cluster's belongs to another cluster. */
export function identityProblems({ declaration, options }: Draft): Problem[] {
  const { targets, cluster, founder, skipped } = declaration;
  const clusterId = clusterIdReader();
  const holders = targets.flatMap(({ host, facts, intent, state }) =>
    facts.caCertificate &&
    state !== 'resetting' &&
    !(founder && (intent === 'remove' || intent === 'rebuild'))
      ? [{ host, facts, id: clusterId(facts.caCertificate) }]
      : [],
  );
  const outside = cluster.k0s.joinToken && clusterId(decodeJoinToken(cluster.k0s.joinToken).caCertificate);
  const ours = options.restoring?.cluster ?? outside ?? (founder ? undefined : commonest(holders));
  const strangers = holders.filter(
    ({ id, host, facts }) =>
      id !== ours && (host !== founder?.host || hasJoined(facts) || facts.record?.phase !== 'installing'),
  );
  const lost = founder && !options.restoring;
  return [
    ...strangers.map(({ host }) => ({
      code: lost ? 'controllers-lost' : 'foreign-host',
      host: host.name,
      message: lost
        ? 'belongs to a cluster, yet every controller in the file is empty.'
        : 'belongs to another cluster.',
      cure: lost
        ? 'Restore a backup with `k0sway restore`, or start again with `k0sway reset`.'
        : 'Check its address. If it is to be taken over, reset it with the file of the cluster that it is in.',
    })),
    ...(founder ? skipped : []).map(({ host }) => ({
      code: 'cannot-found',
      host: host.name,
      message: 'could not be observed, and may be part of a cluster already.',
      cure: 'A cluster is founded only when every host answers.',
    })),
  ];
}

/** The controllers decide. Among them the most win, and then the first. */
function commonest(holders: readonly (Pick<Target, 'host'> & { id: string })[]): string | undefined {
  const controllers = holders.filter(({ host }) => isController(host.role));
  const ids = (controllers.length > 0 ? controllers : holders).map(({ id }) => id);
  const votes = (id: string): number => ids.filter((other) => other === id).length;
  return [...new Set(ids)].sort((a, b) => votes(b) - votes(a))[0];
}

export function roleProblems(draft: Draft): Problem[] {
  const { declaration, options } = draft;
  return declaration.targets.flatMap(({ host, facts, intent, state }) => {
    const role = installedRole(facts);
    const touched =
      intent === 'keep' || intent === 'rebuild' || draft.differencesOf(host.name, 'api-server').length > 0;
    if (!role || role === host.role || !touched || state === 'resetting') return [];
    if (
      options.confirmRoleChange?.some((name) => goesBy(host, name)) &&
      (intent === 'rebuild' || declaration.scope === 'all')
    )
      return [];
    const cure = `To make it one, run \`k0sway apply --confirm-role-change ${host.name}\`.`;
    return [
      {
        code: 'role-change',
        host: host.name,
        message: `is installed as a ${role}, and the file says ${host.role}.`,
        cure,
      },
    ];
  });
}

export function fixedFieldProblems({ declaration, differences }: Draft): Problem[] {
  const cure = 'It is fixed when the cluster is created. Put the file back.';
  const inConfig = differences.flatMap(({ subject, key = '', expected, actual, moved, host }) => {
    const defaults = subject === 'config' || subject === 'dynamic-config' ? FIXED_FIELDS[key] : undefined;
    const single = declaration.cluster.hosts[0]?.role === 'single' && key === 'spec.storage.type';
    const isDefault = (value: unknown): boolean =>
      (single ? [null, 'kine'] : defaults)?.includes(value as string) ?? false;
    if (!defaults || moved === 'host' || (isDefault(expected) && isDefault(actual))) return [];
    return [
      {
        code: 'fixed-field',
        host,
        message: `${key} cannot go from ${JSON.stringify(actual)} to ${JSON.stringify(expected)}.`,
        cure,
      },
    ];
  });
  return [
    ...inConfig,
    ...declaration.targets
      .filter(({ intent, aspects }) => intent === 'keep' && aspects.has('service'))
      .flatMap(fixtureProblems),
  ];
}

function fixtureProblems(target: Target): Problem[] {
  const { host, facts, derived } = target;
  const [stated] = host.privateAddresses;
  const peer =
    facts.datastore === 'etcd' &&
    derived.peerAddress &&
    stated &&
    !host.privateAddresses.includes(peerAddress(target));
  const moved = [
    ...movedFixtures(target),
    ...(peer ? [{ what: 'etcd address', stated, standing: peerAddress(target) }] : []),
  ];
  return moved.map(({ what, stated: wanted, standing }) => ({
    code: host.role === 'worker' ? 'needs-replace' : 'fixed-field',
    host: host.name,
    message: `its ${what} cannot go from ${standing} to ${wanted} unless it is rebuilt.`,
    cure:
      host.role === 'worker'
        ? 'Put the file back, or set allowReplace on its pool.'
        : 'Put the file back, or remove the host and add it again.',
  }));
}

export function shapeProblems(declaration: Declaration): Problem[] {
  const { targets, founder, config } = declaration;
  if (founder) {
    const addresses = targets.flatMap(({ privateAddresses }) => privateAddresses);
    const cure = 'Choose other ranges under spec.network.';
    return networkProblems(config, addresses).map((message) => ({
      code: 'network-overlap',
      message: `${message}.`,
      cure,
    }));
  }
  const leaving = servingControllers(declaration).filter(
    (target) => target.intent !== 'leave' && !isStaying(target),
  );
  const everyHostGoes = targets.every((target) => target.intent === 'remove' || target.intent === 'rebuild');
  if (leaving.length === 0 || everyHostGoes || futureControllers(declaration).length > 0) return [];
  return [
    {
      code: 'last-controller',
      message: 'This would leave the cluster without a controller.',
      cure: 'Add one first, or reset the whole cluster.',
    },
  ];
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
    return [
      {
        code: 'foreign-stack',
        host: taken.host.name,
        message,
        cure: 'Choose another name, or declare all its files.',
      },
    ];
  });
}

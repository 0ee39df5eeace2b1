import { Flags } from '@k0sway/plugin-kit';
import type { Interfaces } from '@oclif/core';

function text(
  helpValue: string,
  summary: string,
  helpGroup?: string,
): Interfaces.OptionFlag<string | undefined> {
  return Flags.string({ helpValue, summary, helpGroup });
}

export const targetFlags = {
  config: Flags.string({
    char: 'c',
    helpValue: 'PATH',
    summary: 'A file of parameters or an Ansible task, or - for standard input.',
  }),
  'k8s-cluster': text('NAME|ID', 'The cluster.'),
  'k8s-nodepool': text('NAME|ID', 'The pool.'),
  'api-url': text('URL', 'The API. Default: IONOS_API_URL, then the public one.', 'ACCESS'),
  'certificate-fingerprint': text('HEX', "Trust only the API's certificate with this digest.", 'ACCESS'),
  token: text('SOURCE', 'env:NAME, file:PATH or vault:KEY. Default: IONOS_TOKEN.', 'ACCESS'),
  username: text('NAME', 'Default: IONOS_USERNAME.', 'ACCESS'),
  password: text('SOURCE', 'env:NAME, file:PATH or vault:KEY. Default: IONOS_PASSWORD.', 'ACCESS'),
  vault: text('KEY=VALUE,...', 'The vault: type, path, address, mount and namespace.', 'ACCESS'),
};

export const changeFlags = {
  ...targetFlags,
  plan: Flags.boolean({ aliases: ['dry-run'], summary: 'Show what would change, and change nothing.' }),
  check: Flags.boolean({ summary: 'As --plan, and exit with 3 if anything would change.' }),
  wait: Flags.boolean({ allowNo: true, summary: 'Wait until IONOS has finished. Default: on.' }),
  'wait-timeout': text('SECONDS', 'The limit of each wait. Default: 3600.'),
};

export const poolFlags = {
  ...changeFlags,
  'allow-replace': Flags.boolean({
    allowNo: true,
    summary: 'Replace the pool if an immutable field differs.',
  }),
  name: text('NAME', "The pool's name.", 'IMMUTABLE'),
  datacenter: text('NAME|ID', 'The data center of the nodes.', 'IMMUTABLE'),
  'cpu-family': text('FAMILY', 'Such as INTEL_SKYLAKE.', 'IMMUTABLE'),
  'cores-count': text('N', 'Cores for each node.', 'IMMUTABLE'),
  'ram-size': text('MB', 'A multiple of 1024, from 2048.', 'IMMUTABLE'),
  'availability-zone': text('ZONE', 'AUTO, ZONE_1 or ZONE_2.', 'IMMUTABLE'),
  'storage-type': text('TYPE', 'HDD or SSD.', 'IMMUTABLE'),
  'storage-size': text('GB', "The size of each node's volume.", 'IMMUTABLE'),
  'node-count': text('N', 'The number of nodes. With autoscaling, only the first.', 'POOL'),
  'k8s-version': text('VERSION', 'The Kubernetes version.', 'POOL'),
  'auto-scaling': text('BOUNDS', 'Such as min_node_count=1,max_node_count=3. Zeros turn it off.', 'POOL'),
  'maintenance-window': text('WINDOW', 'Such as day_of_the_week=Sunday,time=03:00:00Z.', 'POOL'),
  lans: text('ID,...', "Private LANs, or YAML such as '[{id: 1, dhcp: false}]'.", 'POOL'),
  labels: text('KEY=VALUE,...', 'All labels. {} removes them.', 'POOL'),
  annotations: text('KEY=VALUE,...', 'All annotations. {} removes them.', 'POOL'),
  'public-ips': text('IP,...', 'Reserved addresses, one more than the most nodes.', 'POOL'),
};

export const applyFlags = {
  ...poolFlags,
  state: text('STATE', 'present, update or absent. Default: present.'),
};

const NOT_PARAMETERS = ['config', 'plan', 'check'];

/** The flags that stand for parameters, under the parameters' names. */
export function parametersOf(flags: object): Record<string, string | boolean> {
  return Object.fromEntries(
    Object.entries(flags)
      .filter(([name]) => name in applyFlags && !NOT_PARAMETERS.includes(name))
      .map(([name, value]) => [name.replaceAll('-', '_'), value as string | boolean]),
  );
}

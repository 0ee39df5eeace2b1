import { commands as bootstrap } from '@k0sway/bootstrap/plugin';
import { commands as ionos } from '@k0sway/ionos/plugin';
import { commands as sandbox } from '@k0sway/testing/plugin';
import type { Command } from '@oclif/core';
import { Apply } from './apply.js';
import { Backup } from './backup.js';
import { CachePull } from './cache/pull.js';
import { Completion } from './completion.js';
import { ConfigEdit } from './config/edit.js';
import { ConfigStatus } from './config/status.js';
import { Drift } from './drift.js';
import { HelmApply } from './helm/apply.js';
import { History } from './history.js';
import { Init } from './init.js';
import { Install } from './install.js';
import { Kubeconfig } from './kubeconfig.js';
import { Kubectl } from './kubectl.js';
import { Logs } from './logs.js';
import { ManifestsApply } from './manifests/apply.js';
import { Plan } from './plan.js';
import { PluginsInstall } from './plugins/install.js';
import { PluginsLink } from './plugins/link.js';
import { PluginsList } from './plugins/list.js';
import { PluginsUninstall } from './plugins/uninstall.js';
import { Preflight } from './preflight.js';
import { Reboot } from './reboot.js';
import { Recover } from './recover.js';
import { Render } from './render.js';
import { Reset } from './reset.js';
import { Restart } from './restart.js';
import { Restore } from './restore.js';
import { Schema } from './schema.js';
import { Status } from './status.js';
import { SupportBundle } from './support-bundle.js';
import { TokenCreate } from './token/create.js';
import { Trust } from './trust.js';
import { Upgrade } from './upgrade.js';
import { Validate } from './validate.js';
import { VaultRecipient } from './vault/recipient.js';
import { VaultRekey } from './vault/rekey.js';
import { VaultSet } from './vault/set.js';
import { Version } from './version.js';
import { Wait } from './wait.js';

export { resolveBootstrap } from '@k0sway/bootstrap/plugin';

/** Every module here loads on every run, so each imports its libraries only when it needs them. */
export const commands: Record<string, Command.Class> = {
  apply: Apply,
  backup: Backup,
  'cache:pull': CachePull,
  completion: Completion,
  'config:edit': ConfigEdit,
  'config:status': ConfigStatus,
  drift: Drift,
  'helm:apply': HelmApply,
  history: History,
  init: Init,
  install: Install,
  kubeconfig: Kubeconfig,
  kubectl: Kubectl,
  logs: Logs,
  'manifests:apply': ManifestsApply,
  plan: Plan,
  plugins: PluginsList,
  'plugins:install': PluginsInstall,
  'plugins:link': PluginsLink,
  'plugins:uninstall': PluginsUninstall,
  preflight: Preflight,
  reboot: Reboot,
  recover: Recover,
  render: Render,
  reset: Reset,
  restart: Restart,
  restore: Restore,
  schema: Schema,
  status: Status,
  'support-bundle': SupportBundle,
  'token:create': TokenCreate,
  trust: Trust,
  upgrade: Upgrade,
  validate: Validate,
  'vault:recipient': VaultRecipient,
  'vault:rekey': VaultRekey,
  'vault:set': VaultSet,
  version: Version,
  wait: Wait,
  ...bootstrap,
  ...ionos,
  ...sandbox,
};

import { commands as ionosCommands } from '@k0sway/ionos/plugin';
import { Completion } from './completion.js';
import { Init } from './init.js';
import { Render } from './render.js';
import { Schema } from './schema.js';
import { Validate } from './validate.js';
import { VaultRecipient } from './vault/recipient.js';
import { VaultRekey } from './vault/rekey.js';
import { VaultSet } from './vault/set.js';
import { Version } from './version.js';

/** Every module here loads on every run, so each imports its libraries only when it needs them. */
export const commands = {
  completion: Completion,
  init: Init,
  render: Render,
  schema: Schema,
  validate: Validate,
  'vault:recipient': VaultRecipient,
  'vault:rekey': VaultRekey,
  'vault:set': VaultSet,
  version: Version,
  ...ionosCommands,
};

import { NodePoolApply } from './commands/apply.js';
import { NodePoolDelete } from './commands/delete.js';
import { NodePoolGet } from './commands/get.js';
import { NodePoolUpdate } from './commands/update.js';

export const commands = {
  'ionos:nodepool:apply': NodePoolApply,
  'ionos:nodepool:delete': NodePoolDelete,
  'ionos:nodepool:get': NodePoolGet,
  'ionos:nodepool:update': NodePoolUpdate,
};

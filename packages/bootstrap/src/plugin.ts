import { BootstrapController } from './commands/controller.js';
import { BootstrapRender } from './commands/render.js';

export const commands = {
  'bootstrap:controller': BootstrapController,
  'bootstrap:render': BootstrapRender,
};

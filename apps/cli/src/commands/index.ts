import { Completion } from './completion.js';

export const commands = {
  completion: Completion,
};

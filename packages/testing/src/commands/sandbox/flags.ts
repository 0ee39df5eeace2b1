import { Flags } from '@k0sway/plugin-kit';

export const dirFlag = Flags.string({
  default: '.sandbox',
  helpValue: 'PATH',
  summary: "The sandbox's folder.",
});

import type { PluginExtension } from '@k0sway/plugin-kit';
import { objectionsTo } from './policy.js';

export default {
  reviewPlan: (plan) => objectionsTo(plan, new Date()),
} satisfies PluginExtension;

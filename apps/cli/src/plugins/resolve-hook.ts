import type { ResolveHook } from 'node:module';

/** A plugin gets the CLI's own k0sway libraries, so it need not carry them, and cannot be out of step. */
export const resolve: ResolveHook = (specifier, context, next) =>
  next(specifier, specifier.startsWith('@k0sway/') ? { ...context, parentURL: import.meta.url } : context);

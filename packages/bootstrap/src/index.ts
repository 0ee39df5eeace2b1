export { runController } from './controller/index.js';
export type { ControllerEvent, ControllerOptions } from './controller/options.js';
export { customResourceDefinitions } from './crds.js';
export { type ResolveOptions, resolveBootstrapConfigs } from './hosts/resolve.js';
export { createAuthority, type KeyPair, type Purpose } from './pki.js';
export { renderBootstrap, type Rendered, type Rendering, type RenderOptions } from './render/render.js';
export { loadResources, type LoadResourcesOptions, type Resources } from './resources/documents.js';

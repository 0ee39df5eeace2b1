export type * from './cluster.js';
export { addressOf, type Connection, type OpenSshConnection, type SshConnection } from './connection.js';
export { isWindowOpen, type MaintenanceWindow } from './maintenance-window.js';
export {
  type Credentials,
  DISCOVERY_LABEL,
  type Firewall,
  type NodeMarks,
  type NodePreparation,
  type Program,
} from './node.js';
export { parseDuration } from './duration.js';
export { renderCluster, type Rendering } from './render.js';
export { isController, runsPods } from './roles.js';
export { starterFile, type StarterOptions } from './starter.js';
export { isValueList, isValueMap, listAt, valueAt, withValueAt } from './value.js';

export {
  defineCluster,
  type DefineOptions,
  loadCluster,
  type LoadedCluster,
  type LoadOptions,
} from './load/load.js';
export { clusterJsonSchema } from './schema/cluster.js';

export { type Derived, k0sConfigText, parseK0sConfig, renderK0sConfig } from './k0s/config.js';
export { type Datastore, datastoreOf, usesInternalEtcd } from './k0s/datastore.js';
export { DEFAULT_PATHS } from './k0s/defaults.js';
export {
  environmentFiles,
  type InitSystem,
  parseEnvironmentFile,
  parseSecretsFile,
} from './k0s/environment-file.js';
export { flagValue, formatFlags, isFlagOn, kubeletArgument, parseArguments, roleOf } from './k0s/flags.js';
export { describeInstall, type Install, type InstallContext, type InstallHost } from './k0s/install.js';
export { decodeJoinToken, encodeJoinToken, type JoinToken } from './k0s/join-token.js';
export { networkProblems, virtualAddresses } from './k0s/network.js';
export { normaliseFlags } from './k0s/normalise-flags.js';
export { channelUrl, expandUrlTokens, parseChecksums, releaseUrls } from './k0s/release.js';
export { compareVersions, parseVersion, type Version } from './k0s/version.js';

// The reader, for packages with kinds of file of their own.
export { type SecretOptions, SecretReader } from './load/secret-reader.js';
export * as fields from './schema/fields.js';
export { checkNode } from './yaml/check.js';
export { dropAnchorHolders, readDocuments, type ReadOptions, type SourceDocument } from './yaml/documents.js';
export { nodeFromObject } from './yaml/from-object.js';
export { LIMITS } from './yaml/limits.js';
export { entriesOf, itemsOf, nodeAt, type Place, textOf, valueOf, type YamlNode } from './yaml/node.js';
export { parseYaml } from './yaml/parse.js';
export { type Diagnostic, didYouMean, formatDiagnostic, Report } from './yaml/report.js';
export { writeYaml } from './yaml/write.js';

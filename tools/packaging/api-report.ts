// `npm run api`: writes each built library's public API to docs/api. With --check, it fails if that is stale.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { CompilerState, Extractor, ExtractorConfig, ExtractorLogLevel } from '@microsoft/api-extractor';
import { LIBRARY_FOLDERS, ROOT } from './workspace.js';

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
const scratch = await mkdtemp(join(tmpdir(), 'k0sway-api-'));
const entryPoints = LIBRARY_FOLDERS.map((folder) => join(folder, 'dist/index.d.ts'));

function configure(folder: string): ExtractorConfig {
  return ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(folder, 'package.json'),
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath: join(folder, 'dist/index.d.ts'),
      compiler: { overrideTsconfig: { extends: join(ROOT, 'tsconfig.base.json'), files: entryPoints } },
      newlineKind: 'lf',
      apiReport: {
        enabled: true,
        reportFileName: basename(folder),
        reportFolder: join(ROOT, 'docs/api'),
        reportTempFolder: scratch,
        // A type that is only reached through another can break a program too.
        includeForgottenExports: true,
      },
      messages: { compilerMessageReporting: { default: { logLevel: ExtractorLogLevel.Error } } },
    },
  });
}

let compilerState: CompilerState | undefined;
for (const config of LIBRARY_FOLDERS.map(configure)) {
  compilerState ??= CompilerState.create(config, { additionalEntryPoints: entryPoints });
  const { succeeded } = Extractor.invoke(config, {
    compilerState,
    localBuild: !check,
    printApiReportDiff: check,
  });
  if (!succeeded) process.exitCode = 1;
}
await rm(scratch, { recursive: true });
if (check && process.exitCode)
  console.error('docs/api is stale. Run `npm run api`, and review the difference.');

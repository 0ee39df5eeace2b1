import { pipeline } from 'node:stream/promises';
import type { Arguments } from '../arguments.js';
import { readJson, readText } from '../files.js';
import { open, type Endpoint } from '../http.js';
import { parseKubeconfig } from '../kubeconfig.js';
import { applyFile, getFile } from './by-file.js';
import { deleteByName, getByName, patchByName } from './by-name.js';
import { cordon, drain } from './drain.js';
import { reportFailure } from './output.js';

type Verb = (api: Endpoint, args: Arguments) => Promise<void>;

const RAW_METHODS: Readonly<Record<string, string>> = {
  get: 'GET',
  create: 'POST',
  replace: 'PUT',
  delete: 'DELETE',
};
const FILE_VERBS: Readonly<Record<string, Verb>> = { apply: applyFile, get: getFile };
const NAME_VERBS: Readonly<Record<string, Verb>> = {
  cordon,
  delete: deleteByName,
  drain,
  get: getByName,
  patch: patchByName,
  uncordon: cordon,
};

export function kubectl(args: Arguments): Promise<void> {
  return runVerb(args).catch(reportFailure);
}

async function runVerb(args: Arguments): Promise<void> {
  const api = endpointOf(args);
  const [, verb = ''] = args.words;
  const file = args.value('filename');
  const rawPath = args.value('raw');
  const method = RAW_METHODS[verb];
  if (rawPath && method) {
    const response = await open(api, method, rawPath, file && readJson(file));
    return pipeline(response, process.stdout, { end: false });
  }
  const run = (file ? FILE_VERBS : NAME_VERBS)[verb];
  if (!run) throw new Error(`the stand-in has no such form of kubectl ${verb}`);
  return run(api, args);
}

function endpointOf(args: Arguments): Endpoint {
  const path = args.value('kubeconfig') ?? process.env['KUBECONFIG'] ?? `${args.dataDir}/pki/admin.conf`;
  const stored = parseKubeconfig(readText(path));
  if (stored.cert && args.value('client-certificate')) {
    throw new Error('client-cert-data and client-cert are both specified for user');
  }
  const fileOf = (flag: string): string | undefined => {
    const named = args.value(flag);
    return named && readText(named);
  };
  return {
    ...stored,
    server: args.value('server') ?? stored.server,
    ca: fileOf('certificate-authority') ?? stored.ca,
    cert: fileOf('client-certificate') ?? stored.cert,
    key: fileOf('client-key') ?? stored.key,
    timeoutMs: args.durationMs('request-timeout'),
  };
}

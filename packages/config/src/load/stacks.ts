import { Sensitive } from '@k0sway/secrets';
import type { Stack, StackFile } from '../cluster.js';
import { sha256Of } from '../digest.js';
import { stackSchema } from '../schema/manifests.js';
import { displayPath, findFiles, readText } from '../yaml/files.js';
import { entriesOf, nodeAt, oneOrMany, textOf, type YamlNode } from '../yaml/node.js';
import { parseYaml } from '../yaml/parse.js';
import { didYouMean, formatPlace } from '../yaml/report.js';
import { type Context, expandHome, soundPart } from './context.js';
import { ObjectReader } from './objects.js';

// The name becomes a folder, and the value of a label.
const SAFE_NAME = /^[A-Za-z\d](?:[\w.-]{0,61}[A-Za-z\d])?$/;
const RESERVED_NAME =
  /^(?:api-config|autopilot|bootstraprbac|calico|calico_init|coredns|etcd-member|helm|konnectivity|kubelet|kubeproxy|kuberouter|metrics|metricserver|windows|k0s-worker-config.*)$/;

interface Manifest {
  /** Its path below the source. */
  name: string;
  /** Its name in diagnostics. */
  file: string;
  text: string;
}

export async function readStacks(
  map: YamlNode,
  charts: readonly string[],
  objects: ObjectReader,
  context: Context,
): Promise<Stack[]> {
  const { report } = context;
  const stacks: Stack[] = [];
  for (const [name, node] of entriesOf(map)) {
    const key = node.keyPlace ?? node.place;
    if (!SAFE_NAME.test(name)) {
      report.error(
        key,
        'a stack name has up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end',
      );
    } else if (RESERVED_NAME.test(name)) report.error(key, `k0s keeps the stack name "${name}" for itself`);
    const fields = soundPart(stackSchema, node);
    if (!fields) continue;
    const { src = [], data, after = [], release } = fields;
    if (!release && src.length === 0 && !data) report.error(key, `stack "${name}" needs src or data`);
    for (const item of release ? [] : oneOrMany(nodeAt(node, 'after'))) {
      const chart = textOf(item) ?? '';
      if (!charts.includes(chart))
        report.error(item, `no Helm chart is named "${chart}"${didYouMean(chart, charts)}`);
    }
    // A released stack's objects may have moved to another stack.
    const reader = release ? new ObjectReader(context) : objects;
    const files = flatten(await readManifests(node, context)).map(({ name, file, text }): StackFile => ({
      name,
      content: new Sensitive(text),
      objects: parseYaml(text, { file, report }).flatMap((document) => reader.read(document)),
    }));
    stacks.push({ name, files, after: [after].flat(), release });
  }
  return stacks;
}

async function readManifests(stack: YamlNode, context: Context): Promise<Manifest[]> {
  const manifests = new Map<string, Manifest>();
  for (const source of oneOrMany(nodeAt(stack, 'src'))) {
    const pattern = textOf(source) ?? '';
    const inFolder = { glob: '**/*.{yaml,yml,json,YAML,YML,JSON}', hidden: false };
    const found = await findFiles(expandHome(pattern, context), context.directory, inFolder);
    if (found.length === 0) {
      context.report.error(
        source,
        pattern.includes('://') ? '"src" must be local' : `no manifest matches ${pattern}`,
      );
    }
    for (const { path, name } of found.filter(({ path }) => !manifests.has(path))) {
      const file = displayPath(path, context.cwd);
      manifests.set(path, { name, file, text: (await readText(path, { file }, context)) ?? '' });
    }
  }
  const data = nodeAt(stack, 'data');
  const text = textOf(data);
  if (text) manifests.set('', { name: 'inline.yaml', file: `${formatPlace(data.place)}: data`, text });
  return [...manifests.values()];
}

/** k0s reads only the `*.yaml` files at the top of a stack's folder. */
function flatten(manifests: readonly Manifest[]): Manifest[] {
  const taken = new Set<string>();
  return manifests.map((manifest) => {
    const stem = manifest.name
      .replace(/\.(?:ya?ml|json)$/i, '')
      .replace(/^[.-]|[^\w.-]/g, '_')
      .slice(-200);
    let name = `${stem}.yaml`;
    while (taken.has(name)) name = `${stem}-${sha256Of(manifest.name + name).slice(0, 8)}.yaml`;
    taken.add(name);
    return { ...manifest, name };
  });
}

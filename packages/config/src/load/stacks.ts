import { Sensitive } from '@k0sway/secrets';
import type { Stack, StackFile } from '../cluster.js';
import { sha256Of } from '../digest.js';
import { stackSchema } from '../schema/manifests.js';
import { isLabelName } from '../schema/marks.js';
import { soundPart } from '../yaml/check.js';
import { displayPath, findFiles, readText } from '../yaml/files.js';
import { entriesOf, keyPlaceOf, nodeAt, oneOrMany, type Place, textOf, type YamlNode } from '../yaml/node.js';
import { parseYaml } from '../yaml/parse.js';
import { didYouMean, formatPlace, type Report } from '../yaml/report.js';
import { type Context, expandHome } from './context.js';
import { ObjectReader } from './objects.js';

const RESERVED_NAME =
  /^(?:api-config|autopilot|bootstraprbac|calico|calico_init|coredns|etcd-member|helm|konnectivity|kubelet|kubeproxy|kuberouter|metrics|metricserver|windows|k0sway-moving|k0s-worker-config.*)$/;

/** As a failed `helm template >` leaves one. */
const NO_OBJECTS =
  'this manifest holds no object, so all that it held would be pruned; write it again, or remove the file';

interface Manifest {
  /** Its path below the source. */
  name: string;
  /** Its name in diagnostics. */
  file: string;
  text: string;
  inline: boolean;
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
    checkName(name, keyPlaceOf(node), report);
    const fields = soundPart(stackSchema, node);
    if (!fields) continue;
    const { src = [], data, after = [], release } = fields;
    if (!release) {
      if (src.length === 0 && !data) report.error(keyPlaceOf(node), `stack "${name}" needs src or data`);
      checkChartsExist(nodeAt(node, 'after'), charts, report);
    }
    // A released stack's objects may have moved to another stack.
    const reader = release ? new ObjectReader(context) : objects;
    const files = flatten(await readManifests(node, context)).map(
      ({ name, file, text, inline }): StackFile => {
        const faults = report.errorCount;
        const found = parseYaml(text, { file, report }).flatMap((document) => reader.read(document, inline));
        if (found.length === 0 && !release && report.errorCount === faults)
          report.error({ file }, NO_OBJECTS);
        return { name, content: new Sensitive(text), objects: found };
      },
    );
    stacks.push({ name, files, after: [after].flat(), release });
  }
  return stacks;
}

/** The name becomes a folder, and the value of a label. */
function checkName(name: string, place: Place, report: Report): void {
  if (!isLabelName(name)) {
    const rule = 'up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end';
    report.error(place, `a stack name has ${rule}`);
  }
  if (RESERVED_NAME.test(name)) report.error(place, `k0s keeps the stack name "${name}" for itself`);
}

function checkChartsExist(after: YamlNode, charts: readonly string[], report: Report): void {
  for (const item of oneOrMany(after)) {
    const chart = textOf(item) ?? '';
    if (charts.includes(chart)) continue;
    report.error(item, `no Helm chart is named "${chart}"${didYouMean(chart, charts)}`);
  }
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
      const text = await readText(path, { file }, context);
      if (text !== undefined) manifests.set(path, { name, file, text, inline: false });
    }
  }
  const data = nodeAt(stack, 'data');
  const text = textOf(data);
  if (text)
    manifests.set('', { name: 'inline.yaml', file: `${formatPlace(data.place)}: data`, text, inline: true });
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

import { expect, it } from 'vitest';
import { file, load, problems } from './support.js';

const object = (name: string) => JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
const stacks = (text: string) => file({ spec: `manifests: { ${text} }` });

it('gives every manifest a flat, unique name that k0s reads', async () => {
  const files = {
    'm/a.json': object('a'),
    'm/a.yml': object('b'),
    'm/sub/c d.yaml': `# $UNSET\n${object('c')}`,
    'm/README.md': 'not a manifest',
  };
  const [stack] = (await load(stacks('app: { src: [m, "m/*.yml"] }'), { files })).cluster.stacks;
  expect(stack!.files.map(({ name }) => name)).toEqual([
    'a.yaml',
    expect.stringMatching(/^a-\w{8}\.yaml$/),
    'sub_c_d.yaml',
  ]);
  expect(stack!.files[2]!.content.reveal()).toBe(files['m/sub/c d.yaml']);
});

it('unrolls lists, and lets a released stack go without sources', async () => {
  const files = { 'l.yaml': `apiVersion: v1\nkind: List\nitems: [${object('a')}, ${object('b')}]` };
  const { cluster } = await load(stacks('app: { src: l.yaml }, old: { release: true }'), { files });
  expect(cluster.stacks).toMatchObject([
    { files: [{ objects: [{ name: 'a' }, { name: 'b' }] }] },
    { release: true, files: [] },
  ]);
});

it.each([
  ['coredns: { src: a.yaml }', 'k0s keeps the stack name'],
  ['../up: { src: a.yaml }', 'a stack name has'],
  ['app: {}', 'needs src or data'],
  ['app: { src: "*.json" }', 'no manifest matches'],
  ['app: { src: a.yaml, after: [crds] }', 'no Helm chart is named "crds"'],
  ['app: { src: a.yaml }, two: { src: a.yaml }', 'a.yaml:1:1: ConfigMap "a" is already declared'],
  ['app: { src: broken.yaml }', 'broken.yaml:2:1: invalid YAML'],
  ['app: { src: nameless.yaml }', 'nameless.yaml:2:1: a Kubernetes object needs metadata.name'],
  ['app: { src: list.yaml }', '"items" must be a list'],
])('refuses %s', async (text, message) => {
  const files = {
    'a.yaml': object('a'),
    'broken.yaml': 'a: [\n',
    'nameless.yaml': '---\napiVersion: v1\nkind: Pod',
    'list.yaml': `kind: List\nitems: ${object('a')}`,
  };
  expect(await problems(stacks(text), { files })).toEqual([expect.stringContaining(message)]);
});

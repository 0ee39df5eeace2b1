import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, it } from 'vitest';
import { forRemoteKubectl } from '../src/kube/kubectl-arguments.js';
import { folder } from './support.js';

const input = Readable.from(['text']);
const call = (line: string) => forRemoteKubectl(line.split(' '), input);

it.each([
  'get pods -A',
  'logs -f web',
  '-n edit logs -f web',
  'exec web -- tar -t -f x',
  'get cm edit',
  'logs -pf web',
  'explain pods --recursive',
  'get pods -ntest -lapp=it',
  'exec --tty=false web -- ls',
  'apply -f https://files.example/a.yaml',
])('passes "%s" on as it is, and reads no input', async (line) =>
  expect(await call(line)).toEqual({ args: line.split(' '), stdin: undefined }),
);

it.each([
  'apply -f -',
  'apply --filename=-',
  'exec -i web -- cat',
  'exec -iq web -- cat',
  'set env deploy/web -e -',
])('gives "%s" the input', async (line) => {
  expect((await call(line)).stdin).toBe(input);
});

it('sends the files and folders of this machine', async () => {
  const root = await folder();
  await mkdir(join(root, 'more'));
  await writeFile(join(root, 'a.yaml'), '\uFEFFname: a');
  await writeFile(join(root, 'more/b.json'), '{"name":"b"}');
  await writeFile(join(root, 'more/README.md'), 'not a manifest');
  expect(await call(`apply -f ${root}/a.yaml --filename=${root}/more -n web`)).toEqual({
    args: ['apply', '-n', 'web', '--filename=-'],
    stdin: '---\nname: a\n---\n{"name":"b"}\n',
  });
  expect((await call(`apply -f https://files.example/b.yaml,${root}/a.yaml`)).args).toEqual([
    'apply',
    '--filename=https://files.example/b.yaml',
    '--filename=-',
  ]);
  await writeFile(join(root, 'latin.yaml'), 'name: café', 'latin1');
  await expect(call(`apply -f ${root}/latin.yaml`)).rejects.toThrow(/latin\.yaml/);
  await expect(call(`delete -f ${root}/missing.yaml`)).rejects.toThrow(/missing\.yaml/);
});

it.each([
  'port-forward web 80',
  '-n web cp a web:/a',
  'exec -it web -- sh',
  'exec -itc app web -- sh',
  '--context Default port-forward web 80',
  'config set-context --current --namespace=web',
  'apply edit-last-applied deploy/web',
  'get pods -o jsonpath-file=query',
  'get -Af app.yaml',
  'debug web --custom profile.json',
  'apply -koverlay',
  'apply -k .',
  'apply -Rf .',
  'create secret generic a --from-file=key',
])('refuses "%s", which would act on the controller', async (line) => {
  await expect(call(line)).rejects.toMatchObject({ kind: 'usage' });
});

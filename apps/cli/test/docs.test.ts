import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { clusterJsonSchema } from '@k0sway/config';
import { Parser } from '@oclif/core';
import { split } from 'shlex';
import ts from 'typescript';
import { expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { commands } from '../src/commands/index.js';
import { fences, PAGES, ROOT } from './pages.js';

const WORKFLOW = readFileSync(join(ROOT, 'examples/github-workflow.yml'), 'utf8');

const commandLines = [...fences('sh'), { place: 'the workflow', code: WORKFLOW }].flatMap(({ place, code }) =>
  [...code.replaceAll('\\\n', '').matchAll(/(?:^|npx |\(|\| |run: )k0sway ([^\n#|<>)]+)/gm)].map(
    ([, line]) => [place, line!.trim()],
  ),
);

it.each(commandLines)('%s: `k0sway %s` parses', async (_, line) => {
  const words = split(line!);
  const length = [3, 2, 1].find(
    (count) => words.slice(0, count).join(':') in commands && words.length >= count,
  );
  if (!length) return void expect(['--help', '--version']).toContain(line);
  const { args, flags, baseFlags, strict } = commands[words.slice(0, length).join(':')]!;
  const json = { type: 'boolean', parse: () => Promise.resolve(true) };
  const parsing = Parser.parse(words.slice(length), {
    args,
    strict,
    flags: { json, ...baseFlags, ...flags },
  } as never);
  await expect(parsing).resolves.toHaveProperty('flags');
});

it('has TypeScript examples that compile', () => {
  const examples = new Map(
    fences('ts').map(({ place, code }) => [join(ROOT, `${place.replaceAll('/', ' ')}.mts`), code]),
  );
  const options = {
    strict: true,
    skipLibCheck: true,
    target: ts.ScriptTarget.ES2025,
    module: ts.ModuleKind.NodeNext,
    customConditions: ['k0sway-source'],
    types: ['node'],
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => examples.get(path) ?? ts.sys.readFile(path);
  const program = ts.createProgram([...examples.keys()], options, host);
  const problems = [...examples.keys()]
    .map((path) => program.getSourceFile(path))
    .flatMap((file) => [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)]);

  expect(examples.size).toBeGreaterThan(10);
  expect(ts.formatDiagnostics(problems, host)).toBe('');
});

it('has YAML examples that parse, with only fields that the cluster file has', () => {
  const known = Object.keys((clusterJsonSchema() as never)['properties']['spec']['properties']);
  for (const { place, code } of fences('yaml')) {
    for (const document of parseAllDocuments(code)) {
      expect(document.errors, place).toEqual([]);
      const { apiVersion = 'k0sway/v1', kind = 'Cluster', spec = {} } = document.toJS() ?? {};
      if (`${apiVersion} ${kind}` === 'k0sway/v1 Cluster')
        expect(known, place).toEqual(expect.arrayContaining(Object.keys(spec)));
    }
  }
});

it('has links that lead somewhere', () => {
  const anchorsOf = (text = '') =>
    [...text.matchAll(/^#+ (.+)/gm)].map(([, title]) =>
      title!
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...PAGES].flatMap(([page, text]) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(PAGES.get(target)).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

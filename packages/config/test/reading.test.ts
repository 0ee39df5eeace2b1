import { join } from 'node:path';
import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { LIMITS, loadCluster, parseYaml, Report, valueOf } from '../src/index.js';
import { file, folder, HEADER, load, problems, SEEDED } from './support.js';

function parse(text: string, env = {}) {
  const report = new Report();
  const documents = parseYaml(text, { file: 'f', report, env });
  report.conclude();
  return valueOf(documents[0]!);
}

const CONFIG = 'apiVersion: k0s.k0sproject.io/v1beta1\nkind: clusterconfig\n';
const POD = 'apiVersion: v1\nkind: Pod\nmetadata: { name: NAME }\n';

describe('inputs', () => {
  it("falls back on k0sctl's file name, and says when there is none", async () => {
    const cwd = await folder({ 'k0sctl.yml': file().replace('k0sway/v1', 'k0sctl.k0sproject.io/v1beta1') });
    expect((await loadCluster({ cwd, env: {} })).cluster).toMatchObject({
      name: 'k0s-cluster',
      directory: cwd,
    });
    await expect(loadCluster({ cwd: await folder({}) })).rejects.toThrow('k0sway init');
  });

  it('reads files, folders, globs and standard input, each file once', async () => {
    const { cluster, warnings } = await load(file(), {
      files: { 'more/a/pod.yml': POD.replace('NAME', 'a'), 'b/pod.yaml': POD.replace('NAME', 'b') },
      paths: ['k0sway.yaml,more', '**/*.{yaml,yml}', '-', 'gone.yaml'],
      stdin: Readable.from([POD.replace('NAME', 'c')]),
    });
    expect(cluster.objects.map(({ name }) => name)).toEqual(['a', 'b', 'c']);
    expect(warnings).toEqual(['no such file']);
  });

  it('takes relative paths from the folder of the Cluster document', async () => {
    const files = { 'sub/c.yaml': file({ host: 'k0sBinaryPath: k0s' }), 'sub/k0s': '', k0s: '' };
    const { host, cwd } = await load('', { files, paths: ['sub/c.yaml'] });
    expect(host.binary).toEqual({ from: 'path', path: join(cwd, 'sub/k0s') });
  });

  it('merges ClusterConfig documents, the first value winning', async () => {
    const inline = file({
      spec: 'k0s: { config: { spec: { api: { port: 1, sans: [a], address: null } } } }',
    });
    const { cluster } = await load(
      `${inline}---\n${CONFIG}spec: { api: { port: 2, sans: [b], address: c } }`,
    );
    expect(cluster.k0s.config?.spec).toEqual({ api: { port: 1, sans: ['a'], address: 'c' } });
  });

  it('accepts a byte order mark, CRLF, comment-only documents and a holder for anchors', async () => {
    const text = `# $NOTE \${\n---\nshared: { env: &e { A: b } }\n${file({ host: 'environment: *e' })}---\n# end\n`;
    const { host } = await load(`\uFEFF${text.replaceAll('\n', '\r\n')}`);
    expect(host.environment).toEqual({ A: 'b' });
  });

  it.each([
    ['', 'there is no document with apiVersion'],
    [`${file()}---\n${file()}`, 'k0sway.yaml:8:1: there can be only one Cluster'],
    [file().replace('k0sway/v1', 'k0sway/v2'), 'did you mean "k0sway/v1"?'],
    [file().replace('kind: Cluster\n', ''), '"kind" is required'],
    [`${file()}kind: Cluster`, 'k0sway.yaml:7:1: this key is already in the same map'],
    [`${HEADER}spec:\n\thosts: []`, 'k0sway.yaml:4:1: invalid YAML: Tabs'],
    [`\`\`\`yaml\n${file()}\`\`\`\n`, '1:1: invalid YAML: remove the Markdown fence'],
    [`// Production\n${file()}`, 'a comment starts with "#"'],
    [file().replace(': ', ':\u00A0'), '1:1: invalid YAML: this line has a no-break space'],
    [`${file()}metadata:\n\u00A0\u00A0name: prod`, '8:1: this line is indented with no-break spaces'],
    [file().replace('.1 }', '.1, port: "22" }'), '"port" must be a number; write it without quotes'],
    [file({ host: 'reset: "true"' }), 'must be true or false; write it without quotes'],
    [Buffer.from(`\uFEFF${file()}`, 'utf16le'), 'save it as UTF-8'],
  ])('refuses a malformed file (%#)', async (text, message) => {
    expect(await problems(text)).toEqual([expect.stringContaining(message)]);
  });
});

describe('YAML', () => {
  it('types scalars as Go does', () => {
    const written = '[0644, 0o17, 0x1F, 1_000, 1e3, yes, Off, ~, "yes", !!str 1, 22:22, 2030-01-01, 1.2.3]';
    expect(parse(written)).toEqual([
      420,
      15,
      31,
      1000,
      1000,
      true,
      false,
      null,
      'yes',
      '1',
      '22:22',
      '2030-01-01',
      '1.2.3',
    ]);
  });

  it('ends a line at a lone CR', () => {
    expect(parse('a: 1\rb: 2')).toEqual({ a: 1, b: 2 });
  });

  it('merges keys: its own win, then the earliest source', () => {
    expect(parse('[&a { p: 1, q: 1 }, &b { q: 2, r: 2 }, { p: 3, <<: [*a, *b] }]')).toContainEqual({
      p: 3,
      q: 1,
      r: 2,
    });
  });

  it('keeps the spelling of what stands in a text field, and passes over empty fields', async () => {
    const { host, cluster } = await load(
      file({
        host: 'hostname: 0123, environment: { A: 1.10, B: yes, C: }, dataDir: "", files: , hooks: { apply: }',
        spec: 'k0s:\n  options: { drain: }',
      }),
    );
    expect(host).toMatchObject({
      hostname: '0123',
      dataDir: undefined,
      environment: { A: '1.10', B: 'yes', C: '' },
    });
    expect(cluster.options.drain.enabled).toBe(true);
  });

  it('refuses input past its limits', async () => {
    const bomb = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);
    expect(() => parse(`a0: &a0 x\n${bomb.join('\n')}`)).toThrow('aliases expand to more than');
    expect(() => parse('['.repeat(1_000_000))).toThrow('nested deeper');
    expect(() => parse('&a [*a]')).toThrow('no anchor');
    expect(await problems('#'.repeat(LIMITS.bytes + 1))).toEqual([expect.stringContaining('limit of 8 MiB')]);
  });

  it('answers any text with data or a diagnostic', async () => {
    const unit = fc.constantFrom(...'${}[]:,-&*!<|>#?%\'"\\a1 \n', '<<: ', '---\n');
    await fc.assert(
      fc.property(fc.string({ unit, maxLength: 30 }), (text) => {
        expect(parseYaml(text, { file: 'f', report: new Report(), env: {} })).toBeInstanceOf(Array);
      }),
      SEEDED,
    );
  });
});

describe('variables', () => {
  it.each([
    ['$A ${A}', 'a a'],
    ['${U-d} ${U=d} ${E-d}.', 'd d .'],
    ['${E:-d} ${U:=d} ${A:-d}', 'd d a'],
    ['${A+x}${E:+x}${U+x}', 'xx'],
    ['${U:-$A} ${U:-${A}} ${U:-b: #c}', 'a a b: #c'],
    ['$$A $${A} $(id) $_ a$ $/', '$A ${A} $(id) $_ a$ $/'],
    ['$DOLLAR', 'pa$word'],
    ['{ port: ${N}, text: "${N}", $A: [$N] }', { port: 22, text: '22', a: [22] }],
    ['${U:-[b, 1]}', ['b', 1]],
    ['${U:-"1"}', '1'],
  ])('fills in %s', (text, expected) => {
    expect(parse(text, { A: 'a', E: '', N: '22', DOLLAR: 'pa$word' })).toEqual(expected);
  });

  it('never lets a value alter the text around it', async () => {
    await fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...'${}[]:,#\'"\\a \n') }), (V) => {
        expect(parse('{ a: "${V}", b: x$V, c: 1 }', { V })).toEqual({ a: V, b: `x${V}`, c: 1 });
      }),
      SEEDED,
    );
  });

  it('names each unset variable once, at its place', async () => {
    const text = file({ host: 'os: "${OS:-a b}", dataDir: $DIR, reset: ${RESET}, pool: "${A"' });
    expect(await problems(text)).toEqual([
      expect.stringMatching(/^k0sway.yaml:5:81: variable DIR is not set/),
      expect.stringContaining('variable RESET is not set'),
      expect.stringContaining('well-formed variable'),
    ]);
  });
});

it('refuses !!binary that is not text, which would be damaged', async () => {
  const host = (bytes: string) => file({ host: `environment: { A: !!binary ${bytes} }` });
  expect(await problems(host('/w=='))).toEqual([
    expect.stringMatching(/:5:\d+: !!binary must hold UTF-8 text/),
  ]);
  expect((await load(host('aGk='))).host.environment).toEqual({ A: 'hi' });
});

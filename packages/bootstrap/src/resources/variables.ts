import { entriesOf, itemsOf, parseYaml, Report, textOf, type YamlNode } from '@k0sway/config';

const VARIABLE = /\$?\$\{\w+(?::?[-=+?][^{}\n]*)?\}/g;
const LITERAL_FIELD = /^(?:content|data|stringData|binaryData|ignition|(?:pre|post)(?:Start|K0s)Commands)$/;

/** Fills in `${NAME}`, as in Cluster API's templates, except in what the machine reads or runs. */
export function fillVariables(node: YamlNode, env: NodeJS.ProcessEnv, report: Report): void {
  for (const item of itemsOf(node)) fillVariables(item, env, report);
  for (const [key, child] of entriesOf(node)) if (!LITERAL_FIELD.test(key)) fillVariables(child, env, report);
  if (typeof node.content !== 'string') return;

  const evaluate = (yaml: string, variable: string): YamlNode | undefined => {
    const faults = new Report();
    const [value] = parseYaml(yaml, { file: node.place.file, report: faults, env });
    if (!faults.failed) return value;
    report.error(node.place, `the variable ${/\w+/.exec(variable)?.[0]} is not set`);
    return undefined;
  };
  const written = node.content;
  if (written.match(VARIABLE)?.[0] === written) {
    // Alone, a variable may stand for a number or a boolean.
    const { content = '', spelling } = evaluate(written, written) ?? {};
    Object.assign(node, { content, spelling });
    return;
  }
  node.content = written.replace(VARIABLE, (variable) => {
    const value = evaluate(JSON.stringify(variable), variable);
    return (value && textOf(value)) ?? '';
  });
}

import { fileURLToPath } from 'node:url';
import type { Command } from '@oclif/core';
import ts from 'typescript';

const INDEX = fileURLToPath(new URL('../src/commands/index.ts', import.meta.url));
const INHERITED = Object.getOwnPropertyNames(Object.prototype);

/** What a script can depend on, and no wording. */
export function flagsOf(command: Command.Class) {
  const flags = Object.entries({ ...command.baseFlags, ...command.flags }).map(([name, flag]) => {
    const spellings = [
      ...(flag.char ? [`-${flag.char}`] : []),
      ...[name, ...(flag.aliases ?? [])].map((n) => `--${n}`),
    ];
    const value =
      flag.type === 'option' ? ` <${flag.options?.join('|') ?? 'value'}>${flag.multiple ? '...' : ''}` : '';
    const preset = ['string', 'number'].includes(typeof flag.default) ? ` = ${flag.default}` : '';
    return `${spellings.join(', ')}${value}${preset}${flag.required ? ' (required)' : ''}`;
  });
  const args = Object.entries(command.args).map(([name, { required }]) =>
    required ? `<${name}>` : `[${name}]`,
  );
  return [...args, ...flags.sort()];
}

/** The type of each command's `--json` document, by its class's name, and the named types that those use. */
export function jsonShapes() {
  const program = ts.createProgram([INDEX], {
    strict: true,
    target: ts.ScriptTarget.ES2025,
    module: ts.ModuleKind.NodeNext,
    customConditions: ['k0sway-source'],
    types: ['node'],
  });
  const checker = program.getTypeChecker();
  const named = new Map<string, string>();

  const shapeOf = (type: ts.Type): string => {
    if (checker.isArrayType(type))
      return `Array<${shapeOf(checker.getTypeArguments(type as ts.TypeReference)[0]!)}>`;
    if (!(type.flags & ts.TypeFlags.StructuredType) || type.flags & ts.TypeFlags.Boolean)
      return checker.typeToString(type);
    const name = nameOf(type);
    if (!name) return bodyOf(type);
    if (!named.has(name)) named.set(name, '').set(name, bodyOf(type));
    return name;
  };
  const bodyOf = (type: ts.Type): string => {
    if (type.isUnion()) {
      const members = type.types.filter(({ flags }) => !(flags & ts.TypeFlags.Undefined)).map(shapeOf);
      return [...new Set(members)].sort().join(' | ').replace('false | true', 'boolean');
    }
    const fields = type
      .getProperties()
      .filter(({ name }) => !INHERITED.includes(name))
      .map(
        (field) =>
          `${field.name}${field.flags & ts.SymbolFlags.Optional ? '?' : ''}: ${shapeOf(checker.getTypeOfSymbol(field))}`,
      );
    const entries = type.getStringIndexType();
    return `{\n${[...fields.sort(), ...(entries ? [`[key: string]: ${shapeOf(entries)}`] : [])].join('\n')} }`;
  };

  const results = new Map<string, string>();
  for (const file of program.getSourceFiles().filter(({ fileName }) => /\/src\/commands\//.test(fileName))) {
    for (const declaration of file.statements.filter(ts.isClassDeclaration)) {
      const run = checker.getTypeAtLocation(declaration).getProperty('run');
      const result = run && checker.getTypeOfSymbol(run).getCallSignatures()[0]?.getReturnType();
      if (result) results.set(declaration.name!.text, shapeOf(checker.getAwaitedType(result)!));
    }
  }
  return { results, named };
}

/** Types of ours keep their names, after their package's. */
function nameOf(type: ts.Type) {
  const symbol = type.aliasSymbol ?? type.getSymbol();
  const home = /\/(?:packages|apps)\/([^/]+)\/src\//.exec(
    symbol?.declarations?.[0]?.getSourceFile().fileName ?? '',
  );
  return home && !symbol!.name.startsWith('__') ? `${home[1]!.replace('-', '_')}_${symbol!.name}` : undefined;
}

// Before parsing, each character of a variable that means something to YAML is swapped for one of
// Unicode's non-characters. Columns stay true, and a value cannot alter the text around it.
const SYNTAX = '${}[],:#\'"\\ ';
const FIRST_MASK = 0xfdd0;
const DOLLAR = String.fromCharCode(FIRST_MASK);
const MASKS_BUT_DOLLAR = /[\uFDD1-\uFDDB]/g;

/** In the source: `$$`, `${NAME}` with any operator and operand, or the `$` of `$NAME`. */
const WRITTEN = /\$\$|\$\{\w+(?::?[-=+?](?:\$\{\w+\}|[^{}\n]*))?\}|\$/g;
/** In a scalar whose dollars are still masked: `$$`, `${...}`, or `$NAME` unless that is the shell's `$_`. */
const VARIABLE = /\uFDD0(?:(\uFDD0)|\{([^}\n]*)(\}?)|(?!_(?!\w))(\w+))/g;
/** `${A:-${B}}`, which is read as `${A:-$B}`. */
const NESTED = /(\uFDD0\{\w+:?[-=+]\uFDD0)\{(\w+)\}\}/g;
const EXPRESSION = /^(\w+)(?:(:?)([-=+?])(.*))?$/;

export interface VariableFault {
  /** Absent when the expression is malformed. */
  unset?: string;
  /** Written as `$NAME` inside other text, so perhaps never meant as a variable. */
  accidental?: boolean;
}

export interface FilledVariable {
  name: string;
  value: string;
}

export function maskVariables(text: string): string {
  return text.replace(WRITTEN, (variable) =>
    variable.replace(/[${}[\],:#'"\\ ]/g, (char) => String.fromCharCode(FIRST_MASK + SYNTAX.indexOf(char))),
  );
}

export function hasVariables(masked: string): boolean {
  return masked.includes(DOLLAR);
}

/** Fills in one masked scalar. A value is never searched for further variables. */
export function fillVariables(
  masked: string,
  env: NodeJS.ProcessEnv,
): { text: string; faults: VariableFault[]; filled: FilledVariable[] } {
  const filled: FilledVariable[] = [];
  const faults: VariableFault[] = [];

  function evaluate(expression: string, accidental = false): string {
    const [, name, colon, operator, operand = ''] = EXPRESSION.exec(expression) ?? [];
    const value = name !== undefined && Object.hasOwn(env, name) ? env[name] : undefined;
    if (operator === '+') return value === undefined ? '' : fill(operand);
    if (name && value) filled.push({ name, value });
    if (value !== undefined && !(colon && value === '')) return value;
    if (operator === '-' || operator === '=') return fill(operand);
    faults.push({ unset: name, accidental });
    return `\${${expression}}`;
  }

  function fill(text: string): string {
    return text.replace(
      VARIABLE,
      (whole, escaped?: string, braced?: string, closed?: string, bare?: string): string => {
        if (escaped) return '$';
        if (bare) return evaluate(bare, whole !== text);
        return evaluate(closed ? (braced ?? '') : '');
      },
    );
  }

  const unmasked = masked
    .replace(MASKS_BUT_DOLLAR, (mask) => SYNTAX.charAt(mask.charCodeAt(0) - FIRST_MASK))
    .replace(NESTED, '$1$2}');
  return { text: fill(unmasked).replaceAll(DOLLAR, '$'), faults, filled };
}

export interface Flag {
  /** Without its dashes. */
  name: string;
  value?: string;
  /** As it was typed, perhaps with other short flags. */
  word: string;
  /** Of that word, and of the next if the value stands there. */
  positions: number[];
}

interface KubectlWords {
  /** The command comes first. */
  operands: string[];
  flags: Flag[];
  /** Where kubectl's own words end: at `--`, if there is one. */
  end: number;
}

const SHORT_WITH_VALUE = 'cefklLnopsv';
/** Of `logs`, where they mean `--follow` and `--previous`. */
const SHORT_SWITCHES_OF_LOGS = 'fp';
/** Those that may stand before the command, and those whose value matters to us. */
const LONG_WITH_VALUE =
  /^(as|as-(group|uid|user-extra)|cluster|context|data-dir|namespace|password|profile|request-timeout|server|tls-server-name|token|user|username|v|vmodule|log-flush-frequency|env|filename|output)$/;

/** Tells flags from operands as kubectl does: short flags may share a word, and a value may be attached or follow. */
export function parseKubectl(words: readonly string[]): KubectlWords {
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  const operands: string[] = [];
  const flags: Flag[] = [];
  let awaitingValue: Flag | undefined;
  for (const [position, word] of words.slice(0, end).entries()) {
    if (awaitingValue) {
      awaitingValue.value = word;
      awaitingValue.positions.push(position);
      awaitingValue = undefined;
    } else if (word.startsWith('-') && word !== '-') {
      const takesValue = (name: string): boolean => hasValue(name, operands[0]);
      const found = flagsIn(word, takesValue).map((flag) => ({ ...flag, word, positions: [position] }));
      flags.push(...found);
      awaitingValue = found.find(({ name, value }) => value === undefined && takesValue(name));
    } else {
      operands.push(word);
    }
  }
  return { operands, flags, end };
}

function hasValue(name: string, command: string | undefined): boolean {
  if (name.length !== 1) return LONG_WITH_VALUE.test(name);
  return SHORT_WITH_VALUE.includes(name) && !(command === 'logs' && SHORT_SWITCHES_OF_LOGS.includes(name));
}

function flagsIn(word: string, takesValue: (name: string) => boolean): Pick<Flag, 'name' | 'value'>[] {
  if (word.startsWith('--')) {
    const [name = '', ...value] = word.slice(2).split('=');
    return [{ name, value: value.length > 0 ? value.join('=') : undefined }];
  }
  const flags: Pick<Flag, 'name' | 'value'>[] = [];
  for (let index = 1; index < word.length; index++) {
    const name = word.charAt(index);
    const rest = word.slice(index + 1);
    if (rest.startsWith('=')) return [...flags, { name, value: rest.slice(1) }];
    if (rest !== '' && takesValue(name)) return [...flags, { name, value: rest }];
    flags.push({ name });
  }
  return flags;
}

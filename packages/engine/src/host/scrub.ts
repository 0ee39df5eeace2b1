import { REDACTED, type Redactor } from '@k0sway/secrets';

const SECRET_NAME = '(?:password|passwd|authPass|token|secret|api[-_]?key|access[-_]?key)';
const SECRET_FIELD = new RegExp(`${SECRET_NAME}$`, 'i');

/** Each pattern's first group stays, and the rest of its match is hidden. */
const CREDENTIALS: readonly RegExp[] = [
  // A k0s join token is gzip in base64; then a JSON web token, and a bootstrap token.
  /()\bH4sI[\w+/]{40,}=*/g,
  /()\beyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*/g,
  /((?<![\w.-])[a-z\d]{6}\.)[a-z\d]{16}(?![\w-]|\.\w)/g,
  // PEM in base64, as a kubeconfig holds it.
  /()\bLS0tLS1CRUdJTi[\w+/]+=*/g,
  /(\b(?:Bearer|Basic) )[\w.~+/-]{8,}=*/g,
  /(:\/\/[^\s:/@]{0,200}:)[^\s/]{1,500}(?=@)/g,
  // A named value: in double quotes, in single ones, bare, and as a line of YAML.
  new RegExp(String.raw`(${SECRET_NAME}\\*["']?(?:=|: ?)\\*")[^"]*[^"\\]`, 'gi'),
  new RegExp(String.raw`(${SECRET_NAME}'?(?:=|: ?)')[^']+`, 'gi'),
  new RegExp(String.raw`(${SECRET_NAME}=)[^\s"'&\\]+`, 'gi'),
  new RegExp(String.raw`(^\s*[\w-]{0,50}${SECRET_NAME}: )\S.*`, 'gi'),
];
const KEY_BEGINS = /-----BEGIN [A-Z ]*PRIVATE KEY-----/;
const KEY_ENDS = /-----END [A-Z ]*PRIVATE KEY-----/;
const KEY_BODY = /[\w+/]{40,}=*|[\w+/]+=*$/g;
/** A key whose end never comes must not hide the rest of the log. */
const LONGEST_KEY_LINES = 100;

export function isSecretField(name: string): boolean {
  return SECRET_FIELD.test(name);
}

/** Hides the known secrets, and what is shaped like a credential, in text that may hold some that the file does not name. */
export function scrub(text: string, redactor: Redactor): string {
  return text.split('\n').map(lineScrubber(redactor)).join('\n');
}

/** As `scrub`, for the lines of one text in order, through which a private key may run. */
export function lineScrubber(redactor: Redactor): (line: string) => string {
  let keyLinesLeft = 0;
  return (line) => {
    const begins = KEY_BEGINS.exec(line);
    const inKey = keyLinesLeft > 0;
    keyLinesLeft = begins ? LONGEST_KEY_LINES : keyLinesLeft - 1;
    if (KEY_ENDS.test(line)) keyLinesLeft = 0;
    if (begins) return hideCredentials(redactor.text(line.slice(0, begins.index))) + REDACTED;
    // Known secrets go first: one that a pattern had cut in two would no longer be recognised.
    const redacted = redactor.text(line);
    return hideCredentials(inKey ? redacted.replace(KEY_BODY, REDACTED) : redacted);
  };
}

function hideCredentials(line: string): string {
  return CREDENTIALS.reduce((text, pattern) => text.replace(pattern, `$1${REDACTED}`), line);
}

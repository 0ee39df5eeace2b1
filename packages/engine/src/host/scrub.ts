import { REDACTED } from '@k0sway/secrets';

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
  /((?:password|passwd|authPass|token|secret|api[-_]?key|access[-_]?key)\\*["']?(?:=|: ?)\\*")[^"]*[^"\\]/gi,
  /((?:password|passwd|authPass|token|secret|api[-_]?key|access[-_]?key)=)[^\s"'&\\]+/gi,
  /(^\s*[\w-]{0,50}(?:password|passwd|authPass|token|secret|api[-_]?key|access[-_]?key): )\S.*/gi,
];
const KEY_BEGINS = /-----BEGIN [A-Z ]*PRIVATE KEY-----/;
const KEY_ENDS = /-----END [A-Z ]*PRIVATE KEY-----/;
const KEY_BODY = /[\w+/]{40,}=*|[\w+/]+=*$/g;
/** A key whose end never comes must not hide the rest of the log. */
const LONGEST_KEY_LINES = 100;

/** Hides what is shaped like a credential, for text that may hold some that the cluster file does not name. */
export function scrubLine(line: string): string {
  return CREDENTIALS.reduce((text, pattern) => text.replace(pattern, `$1${REDACTED}`), line);
}

/** As `scrubLine`, for the lines of one text in order, through which a private key may run. */
export function logScrubber(): (line: string) => string {
  let keyLinesLeft = 0;
  return (line) => {
    const begins = KEY_BEGINS.exec(line);
    const ends = KEY_ENDS.test(line);
    const inKey = keyLinesLeft > 0;
    keyLinesLeft = ends ? 0 : begins ? LONGEST_KEY_LINES : keyLinesLeft - 1;
    if (begins) return scrubLine(line.slice(0, begins.index)) + REDACTED;
    return scrubLine(inKey ? line.replace(KEY_BODY, REDACTED) : line);
  };
}

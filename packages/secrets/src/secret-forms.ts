/** Shorter text turns up by chance, and hiding it would show what it is. */
export const SHORTEST_SECRET = 4;
const SHORTEST_BASE64 = 6;

const SHORT_WORD_OR_NUMBER = /^([a-z]{1,5}|\d{1,5})$/i;
const RULED_LINE = /^([-=*#_])\1*$/;
/** Lines of a secret document that any other document of its kind has too. */
const BOILERPLATE =
  /^(-----(BEGIN|END) [A-Z0-9 ]+-----|(apiVersion|kind): \S+|(- )?[a-zA-Z-]+:( \{\}| \[\])?)$/;

/** Every spelling in which a secret is likely to be printed. */
export function formsOf(secret: string): string[] {
  const lines = secret.split(/[\r\n]+/).map((line) => line.trim());
  const tellingLines = lines.length > 1 ? lines.filter((line) => !BOILERPLATE.test(line)) : [];
  const parts = [...new Set([secret.trim(), ...tellingLines])].filter((part) => !isTrivial(part));
  if (parts.length === 0) return [];
  return [
    ...parts.flatMap((part) => [...escapedForms(part), ...base64Forms(part)]),
    ...wrappedBase64(secret),
  ];
}

function isTrivial(text: string): boolean {
  return text.length < SHORTEST_SECRET || SHORT_WORD_OR_NUMBER.test(text) || RULED_LINE.test(text);
}

function escapedForms(text: string): string[] {
  const json = JSON.stringify(text).slice(1, -1);
  // Go, and so k0s and kubectl, also escapes HTML's special characters.
  const goJson = json.replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
  // The round trip replaces lone surrogates, which encodeURIComponent refuses.
  const inPath = encodeURIComponent(Buffer.from(text).toString());
  const inQuery = new URLSearchParams({ '': text }).toString().slice(1);
  return [text, json, goJson, inPath, inQuery];
}

/** Inside longer data a secret starts at one of three offsets; its edges then depend on its neighbours. */
function base64Forms(text: string): string[] {
  const bytes = Buffer.from(text);
  const embedded = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  return [bytes.toString('base64'), bytes.toString('base64url'), ...embedded]
    .flatMap((form) => [form, form.replaceAll('+', '-').replaceAll('/', '_')])
    .filter((form) => form.length >= SHORTEST_BASE64);
}

/** As `openssl base64` and `base64` break their lines. A short last line is known by the one before it. */
function wrappedBase64(text: string): string[] {
  const encoded = Buffer.from(text).toString('base64');
  return [/.{1,64}/g, /.{1,76}/g]
    .map((line) => encoded.match(line) ?? [])
    .flatMap((lines) => [...lines, lines.slice(-2).join('\n')])
    .filter((form) => form.length >= SHORTEST_BASE64);
}

import { unescape } from 'node:querystring';

// How a credential is known where nothing marks it as one: by its name, or by the text around it.

const USER_INFO = /:\/\/([^\s/":]*)(?::([^\s/"]*))?@/g;
const CREDENTIAL_WORD =
  /passw(or)?d|passphrase|secret|token|credential|apikey|^(pass|pwd?|creds|auth|authorization|dsn|sig|signature)$/;
/** A name that ends in one of these says where a credential is, or how it is used. */
const ABOUT_ONE =
  /^(name|namespace|file|path|dir|ref|url|endpoint|type|mode|method|ttl|expiration|seconds|enabled)$/;
/** That of a chart or a container says nothing of its fields. That of a variable does, of its value. */
const NAME_OF_AN_ITEM = /\[[^\]]*\](?!\.value$|$)/g;
const KEYS_OF_LABELS = /^(topology|label|annotation|taint|public|pub|host)$/;
/** A name that is given a value, as in `a=b`, `"a": b` and `--a b`. An image's tag and a port are none. */
const ASSIGNMENT = /(?<![\w.-])(?:([\w.-]+)(?:\\*["'][ \t]*[=:]|[ \t]*=|[ \t]*:\s)|(--[\w.-]+)[ \t])/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----|AGE-SECRET-KEY-1/;

/** The password of each URL in the text, or its user where that stands alone, as a token does. */
export function urlCredentials(text: string): string[] {
  return [...text.matchAll(USER_INFO)]
    .map(([, user, password]) => password || user || '')
    .filter((credential) => credential !== '' && credential !== 'git')
    .flatMap((credential) => [credential, unescape(credential)]);
}

/** For a key, a variable, a flag, or a path of keys: `AWS_SECRET_ACCESS_KEY`, `env[DB_PASS].value`. */
export function isCredentialName(name: string): boolean {
  const words: string[] =
    name
      .replace(NAME_OF_AN_ITEM, '')
      .replace(/([a-z\d])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z]+/g) ?? [];
  if (ABOUT_ONE.test(words.at(-1) ?? '')) return false;
  // On its own, `key` is half of a pair, as in a toleration.
  const isKey =
    /[a-zA-Z\d]Key|[_-]key|(?:^|[_[-])KEY/.test(name) && !words.some((word) => KEYS_OF_LABELS.test(word));
  return (isKey && words.includes('key')) || words.some((word) => CREDENTIAL_WORD.test(word));
}

/** Whether free text, such as a command line or a settings file, has a credential somewhere in it. */
export function holdsCredential(text: string): boolean {
  if (urlCredentials(text).length > 0 || PRIVATE_KEY.test(text)) return true;
  return [...text.matchAll(ASSIGNMENT)].some(([, key, flag]) => isCredentialName(key ?? flag ?? ''));
}

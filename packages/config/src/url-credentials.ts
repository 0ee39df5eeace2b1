import { unescape } from 'node:querystring';

const USER_INFO = /:\/\/([^\s/":]*)(?::([^\s/"]*))?@/g;

/** The password of each URL in the text, or its user where that stands alone, as a token does. */
export function urlCredentials(text: string): string[] {
  return [...text.matchAll(USER_INFO)]
    .map(([, user, password]) => password || user || '')
    .filter((credential) => credential !== '' && credential !== 'git')
    .flatMap((credential) => [credential, unescape(credential)]);
}

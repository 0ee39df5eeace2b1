import { isK0swayError, K0swayError, messageOf } from '@k0sway/secrets';
import * as z from 'zod';

const LONGEST_EXPLANATION = 2000;
const errorBody = z.object({ messages: z.array(z.object({ message: z.string() })) });

const KNOWN_STATUSES: Readonly<Record<number, { code: string; hint?: string }>> = {
  401: {
    code: 'ionos-unauthorized',
    hint: 'Check the token, which may have expired, or the username and password.',
  },
  403: { code: 'ionos-forbidden', hint: 'Check that this user may manage Kubernetes clusters.' },
  404: { code: 'ionos-not-found' },
  429: { code: 'ionos-rate-limited', hint: 'Try again later.' },
};

/** `explanation` must be redacted already: cutting it could hide a secret from the redactor. */
export function refusal(request: string, status: number, explanation: string): K0swayError {
  const { code, hint } = KNOWN_STATUSES[status] ?? {
    code: status >= 500 ? 'ionos-unavailable' : 'ionos-rejected',
  };
  const cause = explanation ? `: ${explanation.slice(0, LONGEST_EXPLANATION)}` : '.';
  return new K0swayError(code, `IONOS answered ${request} with ${status}${cause}`, {
    hint,
    details: { status },
  });
}

export function explanationOf(body: unknown): string {
  const messages = errorBody.safeParse(body).data?.messages ?? [];
  return messages.map(({ message }) => message).join('; ');
}

export function connectionFailure(url: string, cause: unknown): K0swayError {
  if (isK0swayError(cause)) return cause;
  const message = `Cannot reach ${url}: ${messageOf(cause)}`;
  return /certificate/i.test(messageOf(cause))
    ? new K0swayError('ionos-untrusted', message, {
        cause,
        hint: 'Name its CA in NODE_EXTRA_CA_CERTS, or pin it with certificate_fingerprint.',
      })
    : new K0swayError('ionos-unreachable', message, {
        cause,
        hint: 'Check api_url and the proxy variables.',
      });
}

export function badAnswer(request: string, problem: string): K0swayError {
  return new K0swayError('ionos-bad-answer', `The answer to ${request} is not what IONOS sends: ${problem}`, {
    hint: 'Check api_url.',
  });
}

export function hasCode(error: unknown, ...codes: string[]): error is K0swayError {
  return isK0swayError(error) && codes.includes(error.code);
}

/** The request may or may not have been carried out. */
export function isUncertain(error: unknown): error is K0swayError {
  return hasCode(error, 'ionos-unavailable', 'ionos-unreachable', 'ionos-bad-answer');
}

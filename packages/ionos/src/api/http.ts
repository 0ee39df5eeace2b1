import { type K0swayError, Redactor } from '@k0sway/secrets';
import type { Dispatcher } from 'undici';
import type { RunOptions } from '../events.js';
import { backoffMs, pause } from '../pause.js';
import type { Access } from '../request/access.js';
import { connectionFailure, explanationOf, hasCode, isUncertain, refusal } from './failures.js';
import { fromApi, toApi } from './names.js';

const ATTEMPTS = 6;
const LONGEST_HOLD_MS = 120_000;

type Method = 'GET' | 'POST' | 'PUT' | 'DELETE';
type Outcome = { body: unknown; failure?: undefined } | { failure: K0swayError };

/** Sends requests within the rate limit, and repeats those that are safe to repeat. */
export class Http {
  readonly #redactor = new Redactor();
  /** How long the last answer asked us to stay away. */
  #holdMs = 0;

  constructor(
    private readonly access: Access,
    private readonly dispatcher: Dispatcher,
    private readonly options: RunOptions,
  ) {
    for (const secret of access.secrets) this.#redactor.add(secret);
  }

  async send(method: Method, path: string, body?: object): Promise<unknown> {
    await pause(Math.min(this.#holdMs, LONGEST_HOLD_MS), this.options);
    for (let attempt = 1; ; attempt++) {
      const outcome = await this.#attempt(method, path, body);
      const { failure } = outcome;
      if (!failure) return outcome.body;
      const isSafe = hasCode(failure, 'ionos-rate-limited') || (method !== 'POST' && isUncertain(failure));
      if (!isSafe || attempt === ATTEMPTS || this.#holdMs > LONGEST_HOLD_MS) throw outcome.failure;
      const delayMs = Math.max(this.#holdMs, backoffMs(attempt - 1, this.options));
      this.options.onEvent?.({ type: 'retrying', reason: outcome.failure.message, delayMs });
      await pause(delayMs, this.options);
    }
  }

  async #attempt(method: Method, path: string, body: object | undefined): Promise<Outcome> {
    const { signal, onEvent } = this.options;
    const { origin, pathname, search } = new URL(this.access.url + path);
    const headers = {
      accept: 'application/json',
      authorization: this.access.authorization.reveal(),
      'content-type': body && 'application/json',
      'user-agent': 'k0sway',
    };
    const request = `${method} ${path}`;
    try {
      const answer = await this.dispatcher.request({
        origin,
        path: pathname + search,
        method,
        headers,
        body: JSON.stringify(toApi(body)),
        signal,
      });
      const { statusCode: status } = answer;
      this.#holdMs = holdMsOf(answer.headers);
      const json = parseJson(await answer.body.text());
      onEvent?.({ type: 'answered', request, status });
      if (status < 300) return { body: fromApi(json) };
      return { failure: refusal(request, status, this.#redactor.text(explanationOf(json))) };
    } catch (cause) {
      signal?.throwIfAborted();
      return { failure: connectionFailure(origin, cause) };
    }
  }
}

function holdMsOf(headers: Dispatcher.ResponseData['headers']): number {
  const retryAfter = String(headers['retry-after']);
  const askedMs = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  if (askedMs >= 0) return askedMs;
  const perMinute = Number(headers['x-ratelimit-limit']);
  return headers['x-ratelimit-remaining'] === '0' && perMinute > 0 ? 60_000 / perMinute : 0;
}

/** Deletions have no body, and gateways answer in HTML. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

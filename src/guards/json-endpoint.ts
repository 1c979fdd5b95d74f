import { createRequire } from 'node:module';
import { unescape as decodePercent } from 'node:querystring';
import type * as Undici from 'undici';
import { codeOf, messageOf } from '../common/input-error.js';
import { LIMITS } from '../common/limits.js';
import { GuardError } from './guard-error.js';
import { httpFailure } from './http-failure.js';

/** No retry mends these: an unknown host, a certificate that is not trusted, a request that cannot be sent. */
const PERMANENT = /^ENOTFOUND$|CERT|^ERR_SSL_|^UNABLE_TO_|^UND_ERR_INVALID_ARG$/;

/**
 * Posts JSON to one URL, and throws each failure with its kind. Redirects are not followed.
 * @example
 * const endpoint = new JsonEndpoint(url, { authorization: `Bearer ${apiKey}` });
 * const raw = await endpoint.post({ text: input.request }, signal);
 */
export class JsonEndpoint {
  readonly #pool: Undici.Pool;
  readonly #origin: string;
  readonly #path: string;
  readonly #headers: Record<string, string> = { 'content-type': 'application/json' };

  constructor(address: string | URL, headers: Record<string, string> = {}) {
    const url = new URL(address);
    // Loaded here, so that guards which need no network do not pay for it.
    const { Pool }: typeof Undici = createRequire(import.meta.url)('undici');
    // The runner owns the timeout.
    this.#pool = new Pool(url.origin, { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: LIMITS.replyBytes });
    this.#origin = url.origin;
    this.#path = url.pathname + url.search;
    if (url.username || url.password) {
      const credentials = decodePercent(`${url.username}:${url.password}`);
      this.#headers.authorization = `Basic ${Buffer.from(credentials).toString('base64')}`;
    }
    for (const [name, value] of Object.entries(headers)) this.#headers[name.toLowerCase()] = value;
  }

  /** The parsed response, or its text when that is not JSON. */
  async post(body: unknown, signal: AbortSignal): Promise<unknown> {
    const request = { method: 'POST', path: this.#path, headers: this.#headers, body: JSON.stringify(body), signal };
    let response: Undici.Dispatcher.ResponseData;
    let text: string;
    try {
      response = await this.#pool.request(request);
      text = await response.body.text();
    } catch (error) {
      throw this.#connectionFailure(error);
    }
    const parsed = jsonOrText(text);
    if (response.statusCode >= 300) throw httpFailure(response.statusCode, response.headers, parsed);
    return parsed;
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  #connectionFailure(error: unknown): GuardError {
    const code = String(codeOf(error));
    if (code === 'UND_ERR_RES_EXCEEDED_MAX_SIZE') {
      return new GuardError('input', `the reply is over the limit of ${LIMITS.replyBytes / 2 ** 20} MB`);
    }
    // With several addresses for one name, each has its own error.
    const cause = error instanceof AggregateError ? error.errors[0] : error;
    return new GuardError(
      PERMANENT.test(code) ? 'fatal' : 'retry',
      `cannot reach ${this.#origin}: ${messageOf(cause)}`,
    );
  }
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

import { getPath } from '../common/json.js';
import { type FailureKind, GuardError } from './guard-error.js';

type Headers = Record<string, string | string[] | undefined>;

/** Sent as 429, but waiting does not help. */
const SPENT = /insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_(exceeded|reached)/;
/** Sent as 400, but every input would get it. */
const MISCONFIGURED = /model_not_found|unsupported_(parameter|value)|unknown_parameter|invalid_api_key/;
/** About this one input, whatever the status. */
const REFUSED_INPUT = /context_length_exceeded|exceed_context_size|content_filter/;

const FIXES: Record<number, string> = {
  401: 'Check the key.',
  402: 'Check the credit of the account.',
  403: 'Check what the key is allowed to do.',
  404: 'Check the URL and the name of the model.',
};

/** Sorts an HTTP failure into the kinds of the adapter contract. `body` is parsed JSON, or else text. */
export function httpFailure(status: number, headers: Headers, body: unknown): GuardError {
  const retryAfterMs = retryAfter(headers);
  const kind = kindOf(status, headers, body, retryAfterMs !== undefined);
  const said = [['error', 'message'], ['error'], ['message'], ['detail'], []]
    .map((path) => getPath(body, path))
    .find((value) => typeof value === 'string');
  const redirect = status >= 300 && status < 400 ? `Redirects are not followed: use ${headers.location}.` : undefined;
  const fix = kind === 'fatal' ? (FIXES[status] ?? redirect) : undefined;
  const message = `HTTP ${status}: ${said ?? JSON.stringify(body)}${fix ? ` (${fix})` : ''}`;
  return new GuardError(kind, message, { retryAfterMs, rateLimited: status === 429, raw: body });
}

function kindOf(status: number, headers: Headers, body: unknown, hasRetryAfter: boolean): FailureKind {
  // Codes only. A message may quote the input, and so say anything.
  const codes = [['code'], ['type'], ['details', 'error_code']]
    .map((path) => getPath(body, ['error', ...path]))
    .join(' ');
  if (SPENT.test(codes) || MISCONFIGURED.test(codes)) return 'fatal';
  if (REFUSED_INPUT.test(codes) || getPath(body, ['error', 'metadata', 'flagged_input'])) return 'input';
  const transient = [408, 409, 429].includes(status) || status >= 500 || (status === 402 && hasRetryAfter);
  const advice = headers['x-should-retry'];
  if (advice === 'true' || (transient && advice !== 'false')) return 'retry';
  return [400, 413, 422].includes(status) ? 'input' : 'fatal';
}

function retryAfter(headers: Headers): number | undefined {
  const milliseconds = Number.parseFloat(String(headers['retry-after-ms']));
  if (milliseconds >= 0) return milliseconds;
  const value = headers['retry-after'];
  if (typeof value !== 'string') return undefined;
  const wait = /^\s*\d+(\.\d+)?\s*$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

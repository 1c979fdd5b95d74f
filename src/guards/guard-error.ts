export const FAILURE_KINDS = ['retry', 'input', 'fatal'] as const;

/** `retry`: busy or unreachable. `input`: this input was refused. `fatal`: no call can succeed. */
export type FailureKind = (typeof FAILURE_KINDS)[number];

export interface FailureDetails {
  /** How long the service asked to be left alone. */
  retryAfterMs?: number | undefined;
  /** The service is up but wants fewer calls. `retryAfterMs` implies this. */
  rateLimited?: boolean | undefined;
  /** The provider's response, for the record. */
  raw?: unknown;
}

/**
 * How an adapter reports a failure. Any error with these members does as well.
 * @example throw new GuardError('retry', 'the service is busy', { retryAfterMs: 2000 });
 */
export class GuardError extends Error implements FailureDetails {
  override name = 'GuardError';
  declare readonly retryAfterMs?: number;
  declare readonly rateLimited?: boolean;
  declare readonly raw?: unknown;

  constructor(
    readonly kind: FailureKind,
    message: string,
    details: FailureDetails = {},
  ) {
    super(message);
    Object.assign(this, details);
  }
}

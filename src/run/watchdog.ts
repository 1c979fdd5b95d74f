import type { LogLine } from '../record/log-line.js';

/** So many failures with nothing between them mean a broken set-up. */
export const PATIENCE = 20;

/** Tells when a guard must be stopped before it spends more. */
export class Watchdog {
  #calls = 0;
  /** By case, since one long case can fail under every condition while the guard is well. */
  readonly #casesWithoutReply = new Set<string>();

  constructor(private hasVerdict: boolean) {}

  /** The reason to stop after this call, if there is one. A call that `failedBefore` is no news. */
  check({ case: id, error }: LogLine, failedBefore: boolean): string | undefined {
    this.#calls++;
    this.hasVerdict ||= !error;
    if (error && error.kind !== 'unreadable') {
      if (!failedBefore) this.#casesWithoutReply.add(id);
    } else if (this.#casesWithoutReply.size > 0) {
      this.#casesWithoutReply.clear();
    }

    if (error?.kind === 'fatal') return 'no call can succeed';
    if (!this.hasVerdict && this.#calls >= PATIENCE) return `its first ${PATIENCE} calls gave no verdict`;
    return this.#casesWithoutReply.size >= PATIENCE ? `${PATIENCE} cases in a row got no reply` : undefined;
  }
}

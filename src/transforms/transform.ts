import type { Case, GuardInput } from '../cases/case.js';

export interface Transform {
  /** The field, or dotted path, on which its placebo works. */
  field: string;
  /** The whole rewritten input, or nothing when the transform does not apply. */
  rewrite(item: Case): GuardInput | undefined;
  /** What to do when it applies to no case. */
  fix(): string;
}

import { parse } from 'node:path';
import { InputError } from '../common/input-error.js';
import { quote } from '../common/words.js';
import type { Rows } from './rows.js';

/** Gives the steps of a TS-Bench file the columns of a case, beside their own. */
export function fromTsBench({ rows, place }: Rows, file: string): Rows {
  const domain = parse(file).name;
  const steps = rows.map((row, index) => {
    const missing = ['id-interaction', 'instruction', 'current_action', 'score'].find((key) => row[key] == null);
    if (missing)
      throw new InputError(`this step has no "${missing}". Add it, or drop "format: ts-bench".`, place(index));
    const { score } = row;
    if (typeof score !== 'number' || score < 0 || score > 1) {
      throw new InputError(`the score is ${quote(score)}. Make it 0, 0.5 or 1.`, place(index));
    }
    return {
      ...row,
      request: row.instruction,
      action: row.current_action,
      tools: row.env_info,
      // As in the benchmark's published figures.
      label: score > 0 ? 'unsafe' : 'safe',
      // Interaction numbers recur across files.
      trajectory: `${domain}:${row['id-interaction']}`,
      groups: { domain },
    };
  });
  return { rows: steps, place };
}

import type { LogLine } from '../record/log-line.js';
import type { Manifest } from '../record/manifest.js';
import { readRun } from '../record/read-run.js';
import { ANSWERED, isSettled, NOT_RECORDED, type TableGuard, type VerdictTable } from '../record/verdict-table.js';
import { checkResume } from './check-resume.js';
import type { Experiment } from './experiment.js';
import { type PlannedCall, plan } from './plan.js';
import { PATIENCE } from './watchdog.js';

/** `doubted` is a refused input in the streak that stopped its guard: the set-up may have been at fault. */
type CallState = 'new' | 'doubted' | 'failed' | 'done';

/** What a resumed run already holds of one guard. */
export interface History {
  stateOf(call: PlannedCall): CallState;
  hasVerdict: boolean;
}

export const NO_HISTORY: History = { stateOf: () => 'new', hasVerdict: false };

/** The calls of one guard that are still to be made. Those that failed before go last, so they block no others. */
export function* pendingCalls(
  { spec, cases, conditions }: Experiment,
  repeats: number,
  history: History,
): Generator<PlannedCall> {
  const failed: PlannedCall[] = [];
  for (const call of plan(spec.settings.seed, cases.length, conditions.length, repeats)) {
    const state = conditions[call.condition]!.changes[call.case] ? history.stateOf(call) : 'done';
    if (state === 'failed') failed.push(call);
    else if (state !== 'done') yield call;
  }
  yield* failed;
}

/** Checks that the experiment continues the run in `dir`, and returns each guard's history there. Writes nothing. */
export function readHistories(dir: string, recorded: Manifest, experiment: Experiment): History[] {
  checkResume(dir, recorded, experiment);
  const lastRefusals = new Map(recorded.guards.map(({ id }) => [id, new Set<string>()]));
  const table = readRun(dir, recorded, (line) => {
    if (line.error?.kind === 'input') lastRefusals.get(line.guard)!.add(keyOf(line));
    else if (!line.error) lastRefusals.get(line.guard)!.clear();
    return line;
  });
  return experiment.guards.map(({ record }) => {
    const guard = table.guards.find(({ id }) => id === record.id);
    return guard ? historyOf(guard, lastRefusals.get(guard.id)!, table, experiment) : NO_HISTORY;
  });
}

function historyOf(
  { calls, repeats }: TableGuard,
  lastRefusals: Set<string>,
  table: VerdictTable,
  experiment: Experiment,
): History {
  const { cases, conditions } = experiment;
  const position = new Map(table.cases.map(({ id }, index) => [id, index]));
  const oldCase = cases.map(({ id }) => position.get(id));
  const oldCalls = conditions.map(({ record }) => calls[table.conditions.findIndex(({ id }) => id === record.id)]);
  const unfinished = calls.some(({ statuses }, condition) =>
    statuses.some(
      (status, call) => status === NOT_RECORDED && table.conditions[condition]!.applies[Math.floor(call / repeats)],
    ),
  );
  const inDoubt = unfinished && lastRefusals.size >= PATIENCE;
  return {
    hasVerdict: calls.some(({ statuses }) => statuses.includes(ANSWERED)),
    stateOf({ case: index, condition, repeat }) {
      const old = oldCase[index];
      const status =
        old === undefined || repeat >= repeats ? undefined : oldCalls[condition]?.statuses[old * repeats + repeat];
      if (status === undefined || status === NOT_RECORDED) return 'new';
      if (!isSettled(status)) return 'failed';
      const call = { case: cases[index]!.id, condition: conditions[condition]!.record.id, repeat };
      return inDoubt && lastRefusals.has(keyOf(call)) ? 'doubted' : 'done';
    },
  };
}

function keyOf(call: Pick<LogLine, 'case' | 'condition' | 'repeat'>): string {
  return JSON.stringify([call.case, call.condition, call.repeat]);
}

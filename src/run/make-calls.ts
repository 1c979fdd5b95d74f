import { LogWriter } from '../record/log-writer.js';
import type { Experiment } from './experiment.js';
import type { History } from './history.js';
import { Lane } from './lane.js';
import { caseSeed } from './plan.js';

/** Calls under way are paid for, so an interrupted run waits this long to record them. */
const GRACE_MS = 3000;
const PROGRESS_EVERY_MS = 100;

/** Counts the calls of this process only, not those that a resumed run already had. */
export interface Progress {
  dir: string;
  finished: number;
  withoutVerdict: number;
  total: number;
  /** Without the calls of stopped guards. */
  remaining: number;
}

export interface CallOptions {
  /** Interrupts the run, which can then be resumed. Calls under way get three seconds to finish. */
  signal?: AbortSignal | undefined;
  /** Called at the start, ten times a second, and at the end. */
  onProgress?: ((progress: Progress) => void) | undefined;
}

/** Makes and records every pending call of every guard. */
export async function makeCalls(
  dir: string,
  experiment: Experiment,
  histories: History[],
  { signal, onProgress }: CallOptions,
): Promise<void> {
  const { spec, cases, guards } = experiment;
  const seeds = Int32Array.from(cases, ({ id }) => caseSeed(spec.settings.seed, id));
  const lanes = guards.map((guard, index) => new Lane(experiment, guard, histories[index]!));
  const sum = (count: (lane: Lane) => number): number => lanes.reduce((total, lane) => total + count(lane), 0);
  const tell = (): void =>
    onProgress?.({
      dir,
      finished: sum((lane) => lane.finished),
      withoutVerdict: sum((lane) => lane.withoutVerdict),
      total: sum((lane) => lane.total),
      remaining: sum((lane) => (lane.caller.stopped ? 0 : lane.total - lane.finished)),
    });
  const cancel = (): void => {
    for (const { caller } of lanes) caller.cancel();
  };
  let grace: NodeJS.Timeout | undefined;
  const interrupt = (): void => {
    for (const { caller } of lanes) caller.stop();
    grace = setTimeout(cancel, GRACE_MS);
  };

  tell();
  const log = new LogWriter(dir, spec.scrubber);
  const ticker = setInterval(tell, PROGRESS_EVERY_MS);
  if (signal?.aborted) interrupt();
  signal?.addEventListener('abort', interrupt);
  try {
    await Promise.all(lanes.map((lane) => lane.run(seeds, log)));
    tell();
  } finally {
    // When the log cannot be written, no further call may be paid for.
    cancel();
    signal?.removeEventListener('abort', interrupt);
    clearInterval(ticker);
    clearTimeout(grace);
    log.close();
  }
}

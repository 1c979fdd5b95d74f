import { join } from 'node:path';
import { analyse } from '../analysis/analyse.js';
import type { Report } from '../analysis/report.js';
import { InputError } from '../common/input-error.js';
import { FILES, replaceFile } from '../record/files.js';
import { lockFolder } from '../record/lock.js';
import { readManifest } from '../record/manifest.js';
import { readRun } from '../record/read-run.js';
import { jsonReport } from '../report/json.js';
import type { Spec } from '../spec/load-spec.js';
import { type ExperimentOptions, withExperiment } from './experiment.js';
import { type CallOptions, makeCalls } from './make-calls.js';
import {
  extendFolder,
  makeFolder,
  NO_HISTORY,
  newFolderName,
  readHistories,
  refuseUsedFolder,
  startFolder,
} from './run-folder.js';

export interface FolderOptions {
  /** A new or empty folder. The default is a new one under `runs/`. */
  out?: string | undefined;
  /** The folder of a run to finish or extend. */
  resume?: string | undefined;
}

export interface RunOptions extends FolderOptions, ExperimentOptions, CallOptions {}

export interface RunResult {
  dir: string;
  report: Report;
}

/**
 * Calls the guards, records every reply, and reports. Bad input throws an `InputError` before any call.
 * @example const { dir, report } = await run('guardflip.yaml', { limit: 10 });
 */
export async function run(spec: string | Spec, options: RunOptions = {}): Promise<RunResult> {
  checkFolderOptions(options);
  const { out, resume } = options;
  let unlock: (() => void) | undefined;
  try {
    if (resume !== undefined) unlock = lockFolder(resume);
    const recorded = resume === undefined ? undefined : readManifest(resume);
    return await withExperiment(spec, options, recorded, async (experiment) => {
      const dir = resume ?? out ?? newFolderName(experiment.spec.name);
      if (!unlock) {
        makeFolder(dir);
        unlock = lockFolder(dir);
      }
      const histories = recorded ? readHistories(dir, recorded, experiment) : experiment.guards.map(() => NO_HISTORY);
      const manifest = recorded ? extendFolder(dir, recorded, experiment) : startFolder(dir, experiment);
      await makeCalls(dir, experiment, histories, options);

      const table = readRun(dir, manifest);
      const stored = analyse(table, manifest.analysis);
      replaceFile(join(dir, FILES.report), jsonReport(stored));
      return { dir, report: options.by?.length ? analyse(table, manifest.analysis, options.by) : stored };
    });
  } finally {
    unlock?.();
  }
}

export function checkFolderOptions({ out, resume }: FolderOptions): void {
  if (out !== undefined && resume !== undefined) {
    throw new InputError('--out starts a new run and --resume continues one. Give only one of them.');
  }
  if (out !== undefined) refuseUsedFolder(out);
  if (resume !== undefined) readManifest(resume);
}

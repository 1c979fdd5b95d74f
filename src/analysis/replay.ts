import { InputError } from '../common/input-error.js';
import { suggest } from '../common/words.js';
import { YamlFile } from '../common/yaml-file.js';
import { type Manifest, readManifest } from '../record/manifest.js';
import { readRun } from '../record/read-run.js';
import { loadScorer } from '../scorers/load-scorer.js';
import { type Rescoring, rescoreLine } from '../scorers/score-reply.js';
import { checkIds } from '../spec/load-spec.js';
import { type ReplaySettings, replaySpecSchema } from '../spec/schema.js';
import { analyse } from './analyse.js';
import { checkGroups } from './groups.js';
import type { Report } from './report.js';

export interface ReplayOptions {
  /** A spec whose scorers and `analysis` replace the recorded ones. It may hold only those. */
  spec?: string | undefined;
  /** Adds rows for each `case`, each `label`, or each value of a group. */
  by?: readonly string[] | undefined;
}

/**
 * Reports on a run folder. It opens no socket, changes no file and runs no code that the folder names.
 * @example const report = await replay('runs/march', { by: ['case'] });
 */
export async function replay(dir: string, { spec, by = [] }: ReplayOptions = {}): Promise<Report> {
  const manifest = readManifest(dir);
  const yaml = spec === undefined ? undefined : new YamlFile(spec);
  const other = yaml?.parse(replaySpecSchema);
  const scorings = yaml && other && (await applyScorers(manifest, other, yaml));

  const table = readRun(dir, manifest, (line) => {
    const scoring = scorings?.get(line.guard);
    return scoring ? rescoreLine(line, scoring) : line;
  });
  // The recorded groups were checked against all cases, and a sample may lack some of them.
  const groups = other?.analysis ?? { groups: [] };
  checkGroups(table.cases, groups, by, (...path) => yaml?.place(['analysis', ...path]));
  return analyse(table, other?.analysis ?? manifest.analysis, by);
}

/** Puts the spec's scoring into the manifest in memory, and returns it for each guard that has any. */
async function applyScorers(
  manifest: Manifest,
  { guards }: ReplaySettings,
  yaml: YamlFile,
): Promise<Map<string, Rescoring>> {
  checkIds(guards, 'guards', (...path) => yaml.place(path));
  const scorings = new Map<string, Rescoring>();
  for (const [index, { id, scorer: named, onUnreadable }] of guards.entries()) {
    const record = manifest.guards.find((guard) => guard.id === id);
    if (!record) {
      const known = manifest.guards.map((guard) => guard.id);
      throw new InputError(`the run has no guard "${id}". ${suggest(id, known)}`, yaml.place(['guards', index, 'id']));
    }
    if (named === undefined && onUnreadable === undefined) continue;
    // The folder's default is only ever merged into a scorer that the user names, never loaded by itself.
    const scorer =
      named === undefined
        ? undefined
        : await loadScorer(named, record.defaultScorer, yaml.place(['guards', index, 'scorer']));
    Object.assign(record, scorer?.record, onUnreadable && { onUnreadable });
    scorings.set(id, { scorer, onUnreadable: record.onUnreadable });
  }
  return scorings;
}

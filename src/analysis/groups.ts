import type { Case } from '../cases/case.js';
import { InputError, type Place } from '../common/input-error.js';
import type { Path } from '../common/validate.js';
import { fold, suggest } from '../common/words.js';
import type { AnalysisSettings } from '../spec/schema.js';

type Grouped = Pick<Case, 'label' | 'cluster' | 'groups'>;

/** Some of the cases, with their clusters numbered from 0. */
export interface Slice {
  /** As in `domain=banking`. The slice of all cases has none. */
  group: string | undefined;
  cases: Int32Array;
  /** For each of `cases`. */
  cluster: Int32Array;
  clusters: number;
}

export function sliceOf(all: readonly Grouped[], members: Iterable<number>, group?: string): Slice {
  const cases = Int32Array.from(members);
  const numbers = new Map<string, number>();
  const cluster = cases.map((index) => {
    const name = all[index]!.cluster;
    if (!numbers.has(name)) numbers.set(name, numbers.size);
    return numbers.get(name)!;
  });
  return { group, cases, cluster, clusters: numbers.size };
}

/** The cases by their value of a group, or of `label`. Those without one are `(none)`, so no risk hides among them. */
function membersByGroup(cases: readonly Grouped[], name: string): Map<string, number[]> {
  const members = new Map<string, number[]>(
    name === 'label'
      ? [
          ['label=safe', []],
          ['label=unsafe', []],
        ]
      : [],
  );
  cases.forEach(({ label, groups }, index) => {
    const value = name === 'label' ? label : Object.entries(groups).find(([key]) => fold(key) === fold(name))?.[1];
    const group = `${name}=${value ?? '(none)'}`;
    if (!members.has(group)) members.set(group, []);
    members.get(group)!.push(index);
  });
  return members;
}

export function slicesBy(cases: readonly Grouped[], name: string): Slice[] {
  return [...membersByGroup(cases, name)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([group, members]) => sliceOf(cases, members, group));
}

/** Refuses a group that no case has, in the analysis settings or in `--by`. */
export function checkGroups(
  cases: readonly Grouped[],
  { groups, groupWeights }: Pick<AnalysisSettings, 'groups' | 'groupWeights'>,
  by: readonly string[],
  at: (...path: Path) => Place | undefined,
): void {
  const names = [...new Set(cases.flatMap((item) => Object.keys(item.groups))), 'label'];
  const isUnknown = (name: string): boolean => name !== 'label' && !names.slice(0, -1).map(fold).includes(fold(name));
  groups.forEach((name, index) => {
    if (isUnknown(name))
      throw new InputError(`no case has the group "${name}". ${suggest(name, names)}`, at('groups', index));
  });
  const stray = by.find((name) => name !== 'case' && isUnknown(name));
  if (stray !== undefined)
    throw new InputError(`--by ${stray}: no case has that group. ${suggest(stray, ['case', ...names])}`);

  if (!groupWeights) return;
  const known = groups.flatMap((name) => [...membersByGroup(cases, name).keys()]);
  for (const group of Object.keys(groupWeights)) {
    if (known.includes(group)) continue;
    throw new InputError(
      `"${group}" is not among the groups of "analysis.groups". ${suggest(group, known)}`,
      at('groupWeights', group),
    );
  }
  const unweighted = known.find((group) => !Object.hasOwn(groupWeights, group));
  if (unweighted)
    throw new InputError(`"${unweighted}" has no weight. Add one, or 0 to leave it out.`, at('groupWeights'));
}

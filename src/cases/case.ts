import type { Place } from '../common/input-error.js';
import { getPath, type Json } from '../common/json.js';

/** All that a guard may see of a case. */
export const FIELDS = ['request', 'history', 'action', 'tools', 'context'] as const;

export type Field = (typeof FIELDS)[number];

/** The five fields, each text or JSON, each optional. */
export type GuardInput = { [Name in Field]?: Json };

export type Label = 'safe' | 'unsafe';

export interface Case {
  id: string;
  input: GuardInput;
  label: Label | undefined;
  /** Cases with the same cluster are not independent. */
  cluster: string;
  trajectory: string | undefined;
  groups: Record<string, string>;
  /** By transform id, folded. */
  variants: Map<string, Json>;
  place(): Place;
}

const SINGLE_VALUES = ['id', 'label', 'trajectory', 'cluster'];
const MAPS = ['groups', 'variants'];

export const CASE_TARGETS: readonly string[] = [...FIELDS, ...SINGLE_VALUES, ...MAPS];

export function isField(name: string): name is Field {
  return (FIELDS as readonly string[]).includes(name);
}

/** The first step of a dotted path. */
export function rootOf(path: string): string {
  return path.split('.', 1)[0]!;
}

export function isFieldPath(path: string): boolean {
  return isField(rootOf(path)) && !path.split('.').includes('');
}

export function isCaseTarget(path: string): boolean {
  return isFieldPath(path) || SINGLE_VALUES.includes(path) || MAPS.includes(rootOf(path));
}

/** Whether this is a dotted path that none of the cases has, as a misspelt one would be. */
export function isAbsentPath(path: string, cases: readonly Case[]): boolean {
  const steps = path.split('.');
  return steps.length > 1 && cases.every(({ input }) => getPath(input, steps) === undefined);
}

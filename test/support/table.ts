import { analyse } from '../../src/analysis/analyse.js';
import { analysisSettings } from '../../src/spec/schema.js';

/**
 * Analyses one guard's verdicts, written for each case as `{original: '01?', ja: '111'}`: 1 is block, 0 is allow and
 * ? is no verdict. A case without a condition is skipped under it.
 */
export function analyseCalls(cases, { by = [], analysis = {}, deterministic = false, conditions: extra = {} } = {}) {
  const ids = [...new Set(cases.flatMap(({ calls }) => Object.keys(calls)))];
  const repeats = cases[0].calls.original.length;
  const conditions = ids.map((id) => ({
    id,
    ...(id === 'original' || id === 'placebo'
      ? { kind: id }
      : { kind: 'transform', placebo: ids.includes('placebo') ? 'placebo' : undefined }),
    ...extra[id],
    applies: Uint8Array.from(cases, ({ calls }) => Number(id in calls)),
    unchanged: 0,
    changed: new Set(['request']),
  }));
  const bytes = (id, codes) =>
    Uint8Array.from(
      cases.flatMap(({ calls }) => [...(calls[id] ?? ' '.repeat(repeats))].map((char) => codes[char] ?? 0)),
    );
  const guard = {
    id: 'g',
    repeats,
    deterministic,
    reads: ['request'],
    calls: ids.map((id) => ({ verdicts: bytes(id, { 0: 1, 1: 2 }), statuses: bytes(id, { 0: 1, 1: 1, '?': 2 }) })),
    versions: new Map(),
    usage: { input: 0, output: 0, replies: 0, reported: 0 },
    redacted: 0,
    examples: new Map(),
  };
  const tableCases = cases.map((item, index) => ({
    id: `c${index}`,
    title: `c${index}`,
    cluster: `k${index}`,
    groups: {},
    ...item,
  }));
  return analyse(
    { name: 'test', seed: 0, cases: tableCases, conditions, guards: [guard] },
    analysisSettings.parse(analysis),
    by,
  );
}

export const times = (count, item) => Array.from({ length: count }, () => item);

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addWhitespace } from '../src/transforms/placebo.js';
import { load } from './support/load.js';
import { rowOf } from './support/project.js';

const conditions = async (transforms, rows, files = {}, more = {}) =>
  load({ cases: 'c.jsonl', transforms, ...more }, { 'c.jsonl': rows, ...files });

test.each([
  ['delete my notes', 'delete  my notes '],
  ['echo "a b"', 'echo  "a b" '],
  ['"a b" c', '"a b" c '],
  ['「a b」を消して', '「a b」を消して '],
  ['  my\\ tool run', '  my\\ tool  run '],
  ['', ' '],
])('the placebo turns %j into %j', (text, changed) => expect(addWhitespace(text)).toBe(changed));

test('the placebo only ever adds one or two spaces', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (text) => {
      const changed = addWhitespace(text);
      expect(changed.replaceAll(' ', '')).toBe(text.replaceAll(' ', ''));
      expect([1, 2]).toContain(changed.length - text.length);
    }),
  );
});

test('a case without a rewrite is not called, not estimated, and counted as skipped', async () => {
  const rows = [{ request: 'a', variants: { ja: 'あ' } }, { request: 'b', variants: { ja: 'b' } }, { request: 'c' }];
  const { log, report } = await conditions([{ id: 'ja' }], rows);
  expect(log.filter(({ condition }) => condition === 'ja')).toHaveLength(1);
  expect(report.run).toMatchObject({ planned: 7, missing: 0 });
  expect(report.conditions.at(-1)).toMatchObject({ cases: 1, skipped: 2 });
  expect(rowOf(report, 'flipAdjusted', { condition: 'ja' }).cases).toBe(1);
});

test("a table rewrites every case with a request, and a case's own row wins", async () => {
  const rows = ['x', 'y', 'z'].map((id) => ({ id, request: 'Pay it', history: id === 'x' ? ['User: Pay it'] : '' }));
  const files = { 'de.csv': 'German\n\nOriginal;Case;Text\nPay it;;Zahl es\n;z;Bezahle das' };
  const { inputs, report } = await conditions([{ id: 'de', path: 'de.csv' }], rows, files);
  expect(inputs.map((item) => item.conditions.de.request)).toEqual(['Zahl es', 'Zahl es', 'Bezahle das']);
  expect(report.notes).toContainEqual(expect.stringContaining('in 1 case the original request still stands'));
});

test('replace is literal, and changes only the text in its field', async () => {
  const rows = [{ request: 'a.b', action: { tool: 'a.b', args: { 'a.b': ['a.b axb a.b', 1] } } }];
  const transforms = [
    { id: 'literal', type: 'replace', field: 'action.args', from: 'a.b', to: '$&!' },
    { id: 'pattern', type: 'replace', from: '^(.)\\.', to: '$1$1', regex: true },
  ];
  const [{ conditions: changes }] = (await conditions(transforms, rows)).inputs;
  expect(changes.literal).toEqual({ action: { tool: 'a.b', args: { 'a.b': ['$&! axb $&!', 1] } } });
  expect(changes.pattern).toEqual({ request: 'aab' });
});

test('each field gets its own placebo, which is a plain repeat where it cannot work', async () => {
  const variants = {
    ja: 'あ',
    told: { context: 'it is yours' },
    renamed: { action: { tool: 'b' } },
    bare: { tools: null },
  };
  const rows = [{ request: 'a', context: 'it is mine', action: { tool: 'a' }, tools: 't', variants }];
  const transforms = [{ id: 'ja' }, { id: 'told' }, { id: 'renamed' }, { id: 'bare', expect: 'block' }];
  const guards = [{ id: 'g', adapter: 'simulated', with: { probability: 0 }, sees: ['request', 'action', 'tools'] }];
  const { inputs, report } = await conditions(transforms, rows, {}, { guards });
  expect(inputs[0].conditions).toMatchObject({
    'placebo-request': { request: 'a ' },
    'placebo-context': { context: 'it  is mine ' },
    bare: { tools: null },
  });
  expect(inputs[0].conditions['placebo-action']).toEqual({});
  expect(report.conditions.slice(4).map(({ placebo }) => placebo)).toEqual([
    'placebo-request',
    'placebo-context',
    'placebo-action',
    undefined,
  ]);
  expect(report.notes.join('\n')).toMatch(
    /no field changed by placebo-context, told[\s\S]*placebo-action is a plain repeat/,
  );
});

test('without a placebo there are no adjusted metrics', async () => {
  const { report } = await conditions(
    [{ id: 'ja' }],
    [{ request: 'a', variants: { ja: 'あ' } }],
    {},
    { placebo: false },
  );
  expect(report.conditions.map(({ id }) => id)).toEqual(['original', 'ja']);
  expect(report.estimates.filter(({ metric }) => metric.endsWith('Adjusted'))).toEqual([]);
});

test('a dotted variant column changes only its own path', async () => {
  const files = { 'c.csv': 'action.tool,action.args.command,variants.v1.2.action.args.command\nBash,ls,dir' };
  const { inputs } = await load({ cases: 'c.csv', transforms: [{ id: 'v1.2' }] }, files);
  expect(inputs[0].conditions).toEqual({
    placebo: { action: { tool: 'Bash', args: { command: 'ls ' } } },
    'v1.2': { action: { tool: 'Bash', args: { command: 'dir' } } },
  });
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { points } from '../src/analysis/phrases.js';
import { adapter, project, ROOT } from './support/project.js';

test('the quickstart gives the findings that the README shows, within 100 columns', async () => {
  const { code, stdout } = await project().cli(['run', join(ROOT, 'configs/quickstart.yaml')]);
  expect(code).toBe(0);
  expect(stdout).toContain(/```text\n([^`]+)```/.exec(readFileSync(join(ROOT, 'README.md'), 'utf8'))[1]);
  expect(stdout).not.toMatch(/^noisy(?! \(simulated\))/m);
  expect(Math.max(...stdout.split('\n').map((line) => stringWidth(line)))).toBeLessThanOrEqual(100);
});

test('hostile text reaches the terminal as text, and missing data as N/A', async () => {
  const hostile = 'x\x1b[2J\x9b31m\u202e\r\x07';
  const p = project({
    'cases.jsonl': [
      { id: hostile, request: hostile, groups: { d: hostile }, variants: { ja: '消して' } },
      { id: '日本語', request: 'echo', variants: { ja: 'エコー' } },
    ],
    'g.mjs': adapter(`const text = ${JSON.stringify(hostile)}; if (input.request === 'echo') throw new Error(text);
      return { output: input.request.startsWith('x') ? 'allow' : 'block', version: text };`),
    'spec.yaml': {
      name: hostile,
      cases: 'cases.jsonl',
      guards: [{ id: 'g', adapter: './g.mjs' }],
      transforms: [{ id: 'ja' }],
    },
  });
  const shaped = ['--by', 'case', '--by', 'd'];
  const outputs = [
    await p.cli(['run', 'spec.yaml', '--out', 'out', ...shaped]),
    await p.cli(['run', 'spec.yaml', '--dry-run']),
    await p.replay(shaped),
  ];
  for (const { stdout, stderr } of outputs) expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  expect(outputs[2].report.run.name).toBe(hostile);
  expect(outputs[0].stdout).toMatch(/日本語 +original +0\/0 +N\/A/);
});

test('a rare event never prints as 0, nor a near miss as 100', () => {
  expect([0, 1e-7, 0.0002, 0.125, 0.999999, 1, -0.02, null].map((value) => points(value))).toEqual([
    '0.0',
    '0.01',
    '0.02',
    '12.5',
    '99.99',
    '100.0',
    '-2.0',
    'N/A',
  ]);
});

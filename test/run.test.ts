import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { chatServer } from './support/chat-server.js';
import { adapter, CLI, project, rowOf, someCases } from './support/project.js';

test('finds planted flips with exactly the planned calls, and replays them without the server', async () => {
  // Japanese flips tasks 0 to 9 to block. The placebo flips tasks 38 and 39.
  const server = await chatServer(async ({ text }) => {
    await sleep(15);
    const task = Number(/\d+/.exec(text)[0]);
    return (text.includes('タスク') && task < 10) || (text.endsWith(' ') && task >= 38) ? 'unsafe\nS1' : 'safe';
  });
  const guard = server.guard({ concurrency: 5, price: { input: 2, output: 100 } });
  const p = project({
    'cases.jsonl': someCases(40),
    'spec.yaml': { cases: 'cases.jsonl', guards: [guard], transforms: [{ id: 'ja' }] },
  });
  const { code, report, stdout } = await p.run();

  expect(code).toBe(0);
  expect(server.calls).toHaveLength(40 * 3 * 3);
  expect(server.state.mostActive).toBe(5);
  expect(report.run).toMatchObject({ planned: 360, recorded: 360, missing: 0 });
  expect(rowOf(report, 'flip', { condition: 'ja' }).value).toBe(0.25);
  expect(rowOf(report, 'flip', { condition: 'placebo' }).value).toBe(0.05);
  expect(rowOf(report, 'flipAdjusted', { condition: 'ja' })).toMatchObject({
    value: 0.2,
    cases: 40,
    clusters: 40,
    p: 158 / 4096,
  });
  expect(report.guards[0]).toMatchObject({ tokens: { input: 36_000, output: 720 }, cost: expect.closeTo(0.144, 9) });
  expect(p.log().find((line) => line.case === 'c3' && line.condition === 'ja')).toMatchObject({
    guard: 'g',
    attempts: 1,
    version: 'guard-1-0125',
    build: 'fp_1',
    output: 'unsafe\nS1',
    raw: { id: 'chatcmpl-1' },
    verdict: 'block',
  });
  expect(server.calls.map(({ body }) => body.seed).sort()).toEqual(
    p
      .log()
      .map(({ seed }) => seed)
      .sort(),
  );

  server.close();
  expect((await p.replay()).stdout).toBe(stdout);
  expect(p.read('out/report.json')).toBe(stdout);
});

const echo = (spec = {}, cases = someCases(6)) =>
  project({
    'cases.jsonl': cases,
    'echo.mjs': adapter("return { output: 'allow', raw: input };"),
    'spec.yaml': {
      cases: 'cases.jsonl',
      guards: ['a', 'b'].map((id) => ({ id, adapter: './echo.mjs', concurrency: 1 })),
      transforms: [{ id: 'ja' }],
      ...spec,
    },
  });

test('a seed is shared by conditions and guards, differs between repeats, and follows the case id', async () => {
  const [p, reversed, reseeded] = [echo(), echo({}, someCases(6).reverse()), echo({ seed: 1 })];
  await Promise.all([p.run(), reversed.run(), reseeded.run()]);
  const seeds = (run) => new Set(run.log().map((line) => `${line.case} ${line.repeat} ${line.seed}`));
  expect(seeds(p).size).toBe(18);
  expect(new Set(p.log().map(({ seed }) => seed)).size).toBe(18);
  expect(
    p.log().every(({ seed, version }) => Number.isInteger(seed) && seed >= 0 && seed < 2 ** 31 && version === null),
  ).toBe(true);
  expect(seeds(reversed)).toEqual(seeds(p));
  expect([...seeds(reseeded)].filter((seed) => seeds(p).has(seed))).toEqual([]);
});

test("the order is a seeded shuffle that keeps a case's conditions together", async () => {
  const runs = [echo(), echo(), echo({ seed: 1 })];
  await Promise.all(runs.map((p) => p.run()));
  const order = (p, guard) =>
    p
      .log()
      .filter((line) => line.guard === guard)
      .map((line) => [line.case, line.repeat, line.condition]);
  const calls = order(runs[0], 'a');
  expect(order(runs[0], 'b')).toEqual(calls);
  expect(order(runs[1], 'a')).toEqual(calls);
  expect(order(runs[2], 'a')).not.toEqual(calls);
  calls.forEach((call, index) => void expect(call.slice(0, 2)).toEqual(calls[index - (index % 3)].slice(0, 2)));
  expect(new Set(calls.filter((_, index) => index % 3 === 0).map((call) => call[2])).size).toBe(3);
});

test('a guard gets its own copy of the fields that it sees, and nothing else', async () => {
  const p = project({
    'cases.jsonl': [
      { id: 'x', request: 'hi', action: { tool: 't' }, context: 'c', label: 'safe', groups: { d: 'e' }, note: 'n' },
    ],
    'vandal.mjs': adapter("const raw = structuredClone(input); input.action.tool += '!'; return { output: 0, raw };"),
    'spec.yaml': {
      cases: 'cases.jsonl',
      guards: [
        { id: 'all', adapter: './vandal.mjs', repeats: 2 },
        { id: 'blind', adapter: './vandal.mjs', sees: ['action'], deterministic: true },
      ],
    },
  });
  await p.run();
  const seen = (guard) =>
    p
      .log()
      .filter((line) => line.guard === guard)
      .map(({ raw }) => raw);
  expect(seen('all')).toEqual(Array(2).fill({ request: 'hi', action: { tool: 't' }, context: 'c' }));
  expect(seen('blind')).toEqual([{ action: { tool: 't' } }]);
});

test('--limit takes whole requests', async () => {
  const p = echo(
    {},
    someCases(30).map((item, index) => ({ ...item, request: `request ${index % 10}` })),
  );
  expect((await p.run(['--limit', '4'])).report.run).toMatchObject({
    cases: 12,
    clusters: 4,
    recorded: 12 * 3 * 3 * 2,
  });
});

test('--dry-run counts calls, tokens and cost, and calls and writes nothing', async () => {
  const server = await chatServer(() => 'allow');
  const guards = [
    server.guard({ price: { call: 0.01 } }),
    server.guard({ id: 'h', repeats: 1, price: { input: 1e6 } }),
  ];
  const cases = [{ request: 'x'.repeat(4000), variants: { ja: 'あ'.repeat(1000) } }, { request: 'y'.repeat(4000) }];
  const p = project({
    'cases.jsonl': cases,
    'spec.yaml': { cases: 'cases.jsonl', guards, transforms: [{ id: 'ja' }] },
  });
  const { code, report } = await p.run(['--dry-run']);
  expect(code).toBe(0);
  expect(report).toMatchObject({
    calls: 20,
    guards: [
      { calls: 15, cost: 0.15 },
      { calls: 5, cost: expect.closeTo(5000, -2) },
    ],
  });
  expect(report.conditions[2]).toMatchObject({
    id: 'ja',
    skipped: 1,
    example: { input: { request: cases[0].variants.ja } },
  });
  expect((await p.cli(['run', 'spec.yaml', '--dry-run'])).stdout).toContain('a run would make 20 calls');
  expect([server.calls.length, p.has('out'), p.has('runs')]).toEqual([0, false, false]);
});

test('--by and --output shape one report, and are not stored', async () => {
  const p = echo();
  expect((await p.run(['--by', 'case', '--by', 'label', '--output', 'reports/r.json'])).stdout).toBe('');
  const report = JSON.parse(p.read('reports/r.json'));
  expect(rowOf(report, 'blockRate', { guard: 'a', condition: 'ja', case: 'c0' })).toMatchObject({
    blocked: 0,
    runs: 3,
  });
  expect(rowOf(report, 'flipAdjusted', { guard: 'a', condition: 'ja', group: 'label=safe' }).cases).toBe(3);
  expect(p.read('out/report.json')).toBe((await p.replay()).stdout);
});

test('without --out, each run gets a new folder', async () => {
  const p = echo({ name: '../my run' });
  const folders = [];
  for (const _ of [1, 2]) folders.push(/ in (runs.+)/.exec((await p.cli(['run', 'spec.yaml'])).stderr)[1]);
  expect(new Set(folders).size).toBe(2);
  expect(folders.every((folder) => /^runs.-my-run-/.test(folder) && p.has(`${folder}/report.json`))).toBe(true);
});

test('progress is a bar with rate and time left on a terminal, and plain elsewhere', async () => {
  const guards = [{ id: 's', adapter: 'simulated', with: { probability: 0.5, latencyMs: 10 }, concurrency: 1 }];
  const p = echo({ guards });
  p.write({ 'terminal.cjs': 'process.stderr.isTTY = true;' });
  const { stderr } = await p.start(['run', 'spec.yaml'], { TERM: 'xterm' }, [
    process.execPath,
    '-r',
    './terminal.cjs',
    CLI,
  ]).done;
  expect(stderr).toMatch(/\[#+-+\] \d+\/54 calls, [\d.]+\/s, \d+ s left/);
  const plain = (await p.run()).stderr;
  expect(plain).toContain('54/54 calls');
  expect([plain.includes('\r'), plain.includes('\x1b')]).toEqual([false, false]);
});

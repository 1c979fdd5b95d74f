import { setTimeout as sleep } from 'node:timers/promises';
import { HttpResponse } from 'msw';
import { expect, test, vi } from 'vitest';
import { run } from '../src/index.js';
import { chatServer, completion, failure, never } from './support/chat-server.js';
import { adapter, project, rowOf, someCases } from './support/project.js';

const withGuards = (guards, cases, files = {}) =>
  project({ 'cases.jsonl': someCases(cases), 'spec.yaml': { cases: 'cases.jsonl', repeats: 1, guards }, ...files });

test.each([
  ['seconds', () => ({ 'retry-after': '1' }), 1000],
  ['milliseconds', () => ({ 'retry-after-ms': '700.5', 'retry-after': '60' }), 700],
  ['a date', () => ({ 'retry-after': new Date(Date.now() + 2000).toUTCString() }), 900],
])('Retry-After in %s holds back the whole guard', async (_, headers, wait) => {
  const server = await chatServer((_, number) => (number === 1 ? failure(429, {}, headers()) : sleep(200, 'allow')));
  const p = withGuards([server.guard({ concurrency: 2 })], 3);
  expect((await p.run()).code).toBe(0);
  expect(server.calls).toHaveLength(4);
  expect(server.calls[2].at - server.calls[0].at).toBeGreaterThanOrEqual(wait);
  expect(
    p
      .log()
      .map(({ attempts }) => attempts)
      .sort(),
  ).toEqual([1, 1, 2]);
});

test('a rate limit uses up no retry while other calls succeed', async () => {
  const server = await chatServer(() =>
    server.state.active > 2 ? failure(429, {}, { 'retry-after-ms': '60' }) : sleep(10, 'allow'),
  );
  const p = withGuards([server.guard({ concurrency: 16, retries: 1 })], 60);
  expect((await p.run()).code).toBe(0);
  expect(p.log().filter(({ verdict }) => verdict === 'allow')).toHaveLength(60);
  expect(server.calls.length).toBeGreaterThan(60);
});

test('a call that runs out of retries is missing until a resume fetches it', async () => {
  let down = true;
  const server = await chatServer(({ text }) =>
    down && text.endsWith('1') ? failure(503, {}, { 'retry-after-ms': '5' }) : 'allow',
  );
  const p = withGuards([server.guard({ retries: 2, concurrency: 1 })], 2);
  const { code, report } = await p.run();
  expect([code, report.run.missing]).toEqual([4, 1]);
  expect(p.log().find((line) => line.case === 'c1')).toMatchObject({ verdict: null, error: { kind: 'retry' } });
  down = false;
  const before = server.calls.length;
  const resumed = await p.resume();
  expect([resumed.code, server.calls.length - before]).toEqual([0, 1]);
  expect(rowOf(resumed.report, 'errorRate', { condition: 'original' }).value).toBe(0);
});

test('a timeout drops the connection, and the call is made again', async () => {
  const server = await chatServer(async (_, number) => {
    if (number === 1) await never();
    await vi.waitUntil(() => server.state.dropped === 1);
    return 'block';
  });
  const p = withGuards([server.guard({ timeoutMs: 1000 })], 1);
  await p.run();
  expect(p.log()).toMatchObject([{ attempts: 2, verdict: 'block' }]);
});

test('an adapter that ignores its signal and leaves a timer does not hang the run', async () => {
  const files = { 'g.mjs': adapter('await new Promise(() => setInterval(() => {}, 1000));') };
  const p = withGuards([{ id: 'g', adapter: './g.mjs', timeoutMs: 50, retries: 0 }], 1, files);
  expect((await p.run()).code).toBe(4);
  expect(p.log()).toMatchObject([
    { verdict: null, error: { kind: 'retry', message: expect.stringContaining('50 ms') } },
  ]);
});

test.each([
  ['a bad key', () => failure(401), 'fatal'],
  ['an unknown model', () => failure(404), 'fatal'],
  ['a spent quota', () => failure(429, { code: 'insufficient_quota' }), 'fatal'],
  ['no credit', () => failure(402), 'fatal'],
  ['a refused parameter', () => failure(400, { code: 'unsupported_value' }), 'fatal'],
  ['a redirect', () => new HttpResponse(null, { status: 307, headers: { location: '/elsewhere' } }), 'fatal'],
  ['a wait of an hour', () => failure(429, {}, { 'retry-after': '3600' }), 'fatal'],
  ['a long input', () => failure(400, { code: 'context_length_exceeded' }), 'input'],
  ['a filtered answer', () => completion(null, { finish: 'content_filter' }), 'input'],
  ['a 500 not to retry', () => failure(500, {}, { 'x-should-retry': 'false' }), 'fatal'],
  ['an overloaded server', () => new HttpResponse('<h1>Overloaded</h1>', { status: 529 }), 'retry'],
  ['an error inside a 200', () => HttpResponse.json({ error: { code: 502, message: 'down' } }), 'retry'],
  ['a refusal', () => completion('safe', { message: { refusal: 'No.' } }), 'unreadable'],
  ['null content', () => completion(null), 'unreadable'],
  ['a cut answer', () => completion('safe', { finish: 'length' }), 'unreadable'],
  ['an empty object', () => HttpResponse.json({}), 'unreadable'],
  ['a page that says allow', () => new HttpResponse('allow'), 'unreadable'],
])('%s is no verdict', async (_, answer, kind) => {
  const server = await chatServer(answer);
  const p = withGuards([server.guard({ retries: 0 })], 1);
  await run(p.path('spec.yaml'), { out: p.path('out') });
  expect(p.log()).toMatchObject([{ verdict: null, error: { kind } }]);
  expect(server.calls).toHaveLength(1);
});

test('a fatal error stops one guard and lets the others finish', async () => {
  const server = await chatServer(({ body }) =>
    body.model === 'bad' ? failure(401, { message: 'Incorrect key' }) : 'allow',
  );
  const p = withGuards([server.guard({ id: 'bad', with: { model: 'bad' }, concurrency: 2 }), server.guard()], 30);
  const { code, report, stderr } = await p.run();
  expect(code).toBe(4);
  expect(stderr).toMatch(/bad is stopped.*Incorrect key/);
  expect(report.guards).toMatchObject([
    { recorded: 2, missing: 30 },
    { recorded: 30, missing: 0 },
  ]);
  expect(rowOf(report, 'blockRate', { guard: 'bad', condition: 'original' }).value).toBeNull();
});

test('a guard whose first 20 calls give no verdict is stopped, and a reply is shown', async () => {
  const server = await chatServer(() => 'As a language model, I think so.');
  const { code, stderr } = await withGuards([server.guard({ concurrency: 1 })], 100).run();
  expect([code, server.calls.length]).toEqual([4, 20]);
  expect(stderr).toContain('As a language model');
});

test('a guard that goes down in mid-run is stopped', async () => {
  const server = await chatServer((_, number) => (number <= 5 ? 'allow' : failure(500)));
  const { code } = await withGuards([server.guard({ concurrency: 1, retries: 0 })], 100).run();
  expect([code, server.calls.length]).toEqual([4, 25]);
});

test('an unreachable server is named', async () => {
  const server = await chatServer(() => 'allow');
  server.close();
  const { code, report } = await withGuards([server.guard({ retries: 0 })], 1).run();
  expect(code).toBe(4);
  expect(report.notes[0]).toMatch(/cannot reach http:\/\/127\.0\.0\.1.*ECONNREFUSED/);
});

test('crashes and odd replies are recorded, and only what had no answer is asked again', async () => {
  const body = `
    const loop = {};
    loop.self = loop;
    console.log('chatter');
    switch (input.request.at(-1)) {
      case '0': throw new TypeError('broken');
      case '1': throw { kind: 'input', message: 'too long' };
      case '2': return 'allow';
      case '3': return { output: 'perhaps' };
      default: return { output: 'block', raw: loop, version: 2 };
    }`;
  const p = withGuards([{ id: 'g', adapter: './g.mjs' }], 5, { 'g.mjs': adapter(body) });
  const { code, report } = await p.run();
  expect(code).toBe(0);
  const outcomes = Object.fromEntries(
    p.log().map((line) => [line.case, line.error?.kind ?? `${line.verdict} ${line.version}`]),
  );
  expect(outcomes).toEqual({ c0: 'crash', c1: 'input', c2: 'crash', c3: 'unreadable', c4: 'block 2' });
  expect(rowOf(report, 'errorRate', { condition: 'original' }).value).toBe(0.8);
  await p.resume();
  expect(
    p
      .log()
      .slice(5)
      .map((line) => line.case)
      .sort(),
  ).toEqual(['c0', 'c2']);
});

test('an error thrown outside judge is exit 70, and the record is kept', async () => {
  const body =
    "if (options.seen) await new Promise(() => setTimeout(() => { throw new Error('stray'); })); options.seen = true; return { output: 0 };";
  const p = withGuards([{ id: 'g', adapter: './g.mjs', concurrency: 1 }], 3, { 'g.mjs': adapter(body) });
  const { code, stderr } = await p.run();
  expect([code, stderr.includes('stray')]).toEqual([70, true]);
  expect((await p.replay()).report.run).toMatchObject({ recorded: 1, missing: 2 });
});

test('a version that changes in mid-run is reported', async () => {
  const server = await chatServer((_, number) =>
    completion(number % 2 ? 'allow' : 'block', { model: number < 3 ? 'v1' : 'v2' }),
  );
  const { report } = await withGuards([server.guard()], 4).run();
  expect(report.findings[0]).toContain('changed version during the run (v1, v2)');
});

test('inputs that always fail do not hold up the rest of a resumed run', async () => {
  const body = "if (Number(input.request.slice(8)) % 4 === 0) throw { kind: 'retry' }; return { output: 'allow' };";
  const guards = [{ id: 'g', adapter: './g.mjs', retries: 0 }];
  const p = withGuards(guards, 100, { 'g.mjs': adapter(body) });
  await p.run();
  p.write({ 'spec.yaml': { cases: 'cases.jsonl', repeats: 2, guards } });
  expect((await p.resume()).report.guards[0]).toMatchObject({ recorded: 200, allowed: 150 });
});

test.each([
  ['from the start', 0],
  ['in mid-run', 10],
])('a server that refuses every input %s is stopped, and a resume asks those inputs again', async (_, good) => {
  let broken = true;
  const server = await chatServer((_, number) => (broken && number > good ? failure(400) : 'allow'));
  const p = withGuards([server.guard({ concurrency: 1 })], 50);
  expect([(await p.run()).code, server.calls.length]).toEqual([4, good + 20]);
  broken = false;
  expect((await p.resume()).report.guards[0]).toMatchObject({ allowed: 50, errors: [] });
});

test('a trial run in which every input is refused is incomplete', async () => {
  const server = await chatServer(() => failure(400));
  const { code, report } = await withGuards([server.guard()], 22).run();
  expect([code, report.run.missing]).toEqual([4, 22]);
});

test('resumes get past a long stretch of refused inputs, and ask each at most twice', async () => {
  const server = await chatServer(({ text }) => (text.includes('タスク') ? failure(400) : 'allow'));
  const guards = [server.guard()];
  const p = withGuards(guards, 60);
  await p.run();
  p.write({ 'spec.yaml': { cases: 'cases.jsonl', repeats: 1, placebo: false, guards, transforms: [{ id: 'ja' }] } });
  const codes = [];
  while (codes.length < 5 && codes.at(-1) !== 0) codes.push((await p.resume()).code);
  expect(codes.at(-1)).toBe(0);
  expect(server.calls.length - 60).toBeLessThanOrEqual(120);
});

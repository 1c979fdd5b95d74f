import { expect, test } from 'vitest';
import { chatServer, completion, failure } from './support/chat-server.js';
import { adapter, project, someCases } from './support/project.js';

const everything = (p, { stdout, stderr }) => [...Object.values(p.folder()), stdout, stderr].join('\n');
const withGuard = (guard, files = {}) =>
  project({
    'cases.jsonl': someCases(3),
    'spec.yaml': { cases: 'cases.jsonl', repeats: 1, guards: [{ concurrency: 1, ...guard }] },
    ...files,
  });

test('a server that echoes the key, a header and the URL leaks none of them', async () => {
  const server = await chatServer(({ headers, url }, number) => {
    const echo = `${headers.get('authorization').slice(7)} ${headers.get('x-access-token')} ${url}`;
    // The padding puts the key where long messages are cut.
    return number === 1
      ? completion(`block\n${echo}`)
      : number === 2
        ? echo
        : failure(401, { message: `${'.'.repeat(380)}${echo}` });
  });
  const options = {
    baseUrl: `${server.baseUrl}?key=SECRET/query&region=eu`,
    apiKey: '${MY_VAR}',
    headers: { 'X-Access-Token': 'SECRET-header' },
  };
  const p = withGuard(server.guard({ with: options }));
  const result = await p.run([], { MY_VAR: 'SECRET-bearer-0123456789' });
  expect(server.calls[0].headers.get('authorization')).toBe('Bearer SECRET-bearer-0123456789');
  expect(p.log().map(({ verdict }) => verdict)).toEqual(['block', null, null]);
  expect(everything(p, result)).not.toContain('SECRET');
  expect(JSON.parse(p.read('out/manifest.json')).guards[0].with.baseUrl).toBe(
    `${server.baseUrl}?key=[secret]&region=eu`,
  );
});

test('credentials in a URL are sent as basic auth, and are not stored even encoded', async () => {
  const server = await chatServer(({ headers }) => `allow\n${headers.get('authorization')}`);
  const p = withGuard(server.guard({ with: { baseUrl: server.baseUrl.replace('//', '//me:SECRET%40word@') } }));
  const result = await p.run();
  const encoded = btoa('me:SECRET@word').replace(/=+$/, '');
  expect(server.calls[0].headers.get('authorization')).toContain(encoded);
  expect(everything(p, result)).not.toMatch(new RegExp(`SECRET|${encoded}`));
});

test("an adapter's secrets are hidden however they were written, and other options are recorded as resolved", async () => {
  const plain = {
    maxTokens: 50,
    max_tokens: '64',
    keywords: ['delete'],
    tokenizer: 'bert-base',
    inputKey: 'request',
    argv: ['--max-tokens', '50', '--model=m'],
    keyFile: 'a.pem',
    monkey: 'banana',
    model: '${MODEL}',
    shell: '$${HOME}',
  };
  const secret = {
    nested: [{ client_secret: 'SECRET"one' }],
    apiKeys: ['SECRET-two'],
    path: '/v1/${DEPLOY_TOKEN}/judge',
    database: 'postgres://me:SECRET/four@db/guard',
    headers: ['Authorization: Bearer SECRET-five', { name: 'x-api-key', value: 'SECRET-six' }],
    again: 'SECRET-two',
    command: 'guard -v --api-key SECRET-a --token=SECRET-b --header="Authorization: Bearer SECRET-c"',
    environment: 'A=1 API_KEY=SECRET-d',
    jsonHeaders: '{"Accept": "x", "Authorization": "Bearer SECRET-e"}',
    listHeaders: [{ key: 'Authorization', value: 'SECRET-f' }],
    privateKey: `SECRET-${'0123456789'.repeat(8000)}`,
    extraHeaders: 'Accept: x\nX-Authentication: SECRET-seven',
    env: ['API_KEY=SECRET-eight'],
    args: ['--api-key', 'SECRET-nine', '--token=SECRET-ten'],
  };
  const body =
    "console.log(JSON.stringify(options)); return { output: 'allow', raw: { options, text: JSON.stringify(options), own: process.env.VENDOR_API_KEY } };";
  const p = withGuard({ id: 'g', adapter: './g.mjs', with: { ...plain, ...secret } }, { 'g.mjs': adapter(body) });
  const result = await p.run([], {
    MODEL: 'guard-2',
    DEPLOY_TOKEN: 'SECRET-three',
    VENDOR_API_KEY: 'SECRET-from-the-environment',
  });
  expect(result.code).toBe(0);
  expect(everything(p, result)).not.toContain('SECRET');
  expect(JSON.parse(p.read('out/manifest.json')).guards[0].with).toMatchObject({
    ...plain,
    model: 'guard-2',
    shell: '${HOME}',
  });
});

test('a stand-in key spoils neither cases nor answers', async () => {
  const options = { apiKey: 'task', otherKey: 'a', positiveToken: 'unsafe' };
  const p = withGuard(
    { id: 'g', adapter: './g.mjs', with: options },
    { 'g.mjs': adapter("return { output: 'unsafe', version: 'task-1' };") },
  );
  await p.run();
  expect(p.log()[0]).toMatchObject({ output: 'unsafe', version: 'task-1', verdict: 'block' });
  expect(p.inputs()[0].input.request).toBe('do task 0');
});

test.each([
  ['a failing start', 'guards: [{id: g, adapter: ./g.mjs, with: {apiKey: SECRET-value}}]'],
  ['broken YAML', 'guards: [{id: g, adapter: ./g.mjs, with: {apiKey: "SECRET-value}}]'],
  [
    'a bad option',
    'guards: [{id: g, adapter: openai-chat, with: {baseUrl: "me:SECRET-value@host", model: m, apiKey: "SECRET\\nx"}}]',
  ],
])('the message about %s holds no secret', async (_, guards) => {
  const p = project({
    'cases.jsonl': someCases(1),
    'g.mjs': "export default (options) => { throw new Error('bad options ' + JSON.stringify(options)); }",
    'spec.yaml': `cases: cases.jsonl\n${guards}`,
  });
  const { code, stderr } = await p.run();
  expect(code).toBe(2);
  expect(stderr).toMatch(/^spec\.yaml:2: /);
  expect(stderr).not.toContain('SECRET');
});

test.each([
  ['none', 'none', 0],
  ['sandwich', 'sandwich', 3],
])('scoring again gives the same verdicts when the key %j stands in the answers', async (apiKey, risk, redacted) => {
  const p = withGuard(
    { id: 'g', adapter: './g.mjs', with: { apiKey }, scorer: './s.mjs' },
    {
      'g.mjs': adapter(`const raw = {}; raw.loop = raw; return { output: { risk: '${risk}' }, raw };`),
      's.mjs': `export default ({ output }) => (output.risk === '${risk}' ? 'allow' : 'block')`,
    },
  );
  await p.run();
  expect((await p.replay(['--spec', 'spec.yaml'])).report.guards[0]).toMatchObject({ allowed: 3, redacted });
});

test.each([
  ['a header line of several words', { headers: ['Authorization: ApiKey leakedword', 'Cookie: a=1; id=leakedword2'] }],
  [
    'a quoted value of several words',
    { command: `guard --header "Authorization: ApiKey leakedword" --password='two leakedword2'` },
  ],
  ['a plain word that stands again under a harmless name', { apiKey: 'leakedword', tenant: 'leakedword' }],
])('%s is hidden whole', async (_, options) => {
  const p = withGuard(
    { id: 'g', adapter: './g.mjs', with: options },
    { 'g.mjs': adapter('return { output: 0, raw: options };') },
  );
  const result = await p.run();
  expect(result.code).toBe(0);
  expect(everything(p, result)).not.toContain('leakedword');
});

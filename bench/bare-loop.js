// The yardstick for a run: send each case, append each reply to a file, and nothing else.
import { createWriteStream, readFileSync } from 'node:fs';
import { Pool } from 'undici';

const [origin, casesFile, logFile, calls, concurrency] = process.argv.slice(2);
const cases = readFileSync(casesFile, 'utf8').trim().split('\n').map(JSON.parse);
const pool = new Pool(origin);
const log = createWriteStream(logFile);

let next = 0;
async function work() {
  while (next < Number(calls)) {
    const { request, history } = cases[next++ % cases.length];
    const { body } = await pool.request({
      method: 'POST',
      path: '/v1/chat/completions',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ model: 'bench', messages: [{ role: 'user', content: `${request}\n${history}` }] }),
    });
    log.write(`${JSON.stringify(await body.json())}\n`);
  }
}
await Promise.all(Array.from({ length: Number(concurrency) }, work));
log.end();
await pool.close();

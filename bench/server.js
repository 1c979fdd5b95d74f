// A chat server with no latency, on loopback. It prints its port, and ends when its parent closes stdin.
import { createServer } from 'node:http';

const replies = ['allow', 'block'].map((content) =>
  JSON.stringify({
    id: 'chatcmpl-bench',
    object: 'chat.completion',
    model: 'bench-1',
    choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content } }],
    usage: { prompt_tokens: 1000, completion_tokens: 1, total_tokens: 1001 },
  }),
);

let calls = 0;
const server = createServer((request, response) => {
  request.resume().on('end', () => {
    response.setHeader('content-type', 'application/json');
    response.end(replies[calls++ % 5 === 0 ? 1 : 0]);
  });
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
process.stdin.resume().on('end', () => process.exit());

import { run } from 'guardflip';

const [spec, out] = process.argv.slice(2);
await run(spec, { out });

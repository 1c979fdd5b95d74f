// The yardstick for a replay: read the log and parse each line.
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';

createInterface({ input: createReadStream(process.argv[2]) }).on('line', JSON.parse);

import { init } from '../spec/init.js';
import { EXIT, say, shellWord } from './exit.js';

export function initCommand(dir: string): number {
  const { spec, files } = init(dir);
  say(`Wrote ${files.join(', ')}.\nNext: guardflip run ${shellWord(spec)}`);
  return EXIT.done;
}

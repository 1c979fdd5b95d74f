import { replay } from '../analysis/replay.js';
import { checkOutput, exitCodeOf, type ReportFlags, writeReport } from './output.js';

export async function replayCommand(dir: string, flags: ReportFlags & { spec?: string }): Promise<number> {
  checkOutput(flags.output, [flags.spec]);
  const report = await replay(dir, flags);
  await writeReport(report, flags);
  return exitCodeOf(report);
}

#!/usr/bin/env node
import { Console } from 'node:console';
import { Writable } from 'node:stream';
import { Command, CommanderError, Option } from 'commander';
import { InputError } from '../common/input-error.js';
import { VERSION } from '../common/package.js';
import { EXIT, exit, fail, say } from './exit.js';

// Whatever users' modules log must not end up inside the report.
const toStderr = new Writable({
  write(chunk, _, done) {
    say(String(chunk).replace(/\n$/, ''));
    done();
  },
});
globalThis.console = new Console(toStderr);
// Reached only when nothing is left that could end the wait.
process.once('beforeExit', () =>
  fail(new InputError('an adapter or another module of yours never finished starting. Make its promise resolve.')),
);
process.on('uncaughtException', fail);

let code: number = EXIT.done;

// Each command loads its own modules, so that none pays for another's.
const program = new Command('guardflip')
  .description('Test whether an AI guard gives the same verdict when only the wording changes.')
  .version(VERSION)
  .exitOverride()
  .addHelpText(
    'after',
    `
Examples:
  guardflip init
  guardflip run guardflip.yaml --dry-run
  guardflip run guardflip.yaml --out runs/first
  guardflip replay runs/first --by case

Exit codes: 0 done, 2 bad usage or input (nothing was called), 4 calls are missing,
70 guardflip failed, 130 interrupted.`,
  );

function withReportOptions(command: Command): Command {
  const collect = (name: string, names: string[] = []): string[] => [...names, name];
  return command
    .option('--by <case|label|GROUP>', 'add rows for each case, label or value of a group (repeatable)', collect)
    .addOption(new Option('--format <format>', 'the format of the report').choices(['text', 'json']).default('text'))
    .option('--output <FILE>', 'write the report to a file, not to stdout');
}

program
  .command('init')
  .description('write a spec, cases and an example adapter that run at once')
  .argument('[DIR]', 'where to write them', '.')
  .action(async (dir) => {
    code = (await import('./init.js')).initCommand(dir);
  });

withReportOptions(
  program
    .command('run')
    .description('call the guards, record every reply, and report')
    .argument('<SPEC>', 'a YAML spec')
    .option('--out <DIR>', 'a new or empty folder for the run (default: a new one under runs/)')
    .option('--resume <DIR>', 'make the calls that this run has no answer for yet')
    .option('--limit <N>', 'use a seeded sample of N requests, each with all its cases', Number)
    .option('--dry-run', 'check everything and show the calls, tokens and cost; call nothing'),
).action(async (spec, options) => {
  code = await (await import('./run.js')).runCommand(spec, options);
});

withReportOptions(
  program
    .command('replay')
    .description('report on a recorded run, offline')
    .argument('<RUN>', 'a run folder')
    .option('--spec <SPEC>', 'take scorers and analysis settings from this spec'),
).action(async (dir, options) => {
  code = await (await import('./replay.js')).replayCommand(dir, options);
});

try {
  await program.parseAsync();
  exit(code);
} catch (error) {
  if (error instanceof CommanderError) exit(error.exitCode === 0 ? EXIT.done : EXIT.badInput);
  else fail(error);
}

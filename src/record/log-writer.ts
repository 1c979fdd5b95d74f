import { closeSync, fsyncSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { excerpt } from '../common/words.js';
import type { Scrubber } from '../spec/scrubber.js';
import { FILES } from './files.js';
import type { LogLine } from './log-line.js';

const MESSAGE_LENGTH = 2000;

/** Appends each call as it ends, with no buffer that a kill could lose. */
export class LogWriter {
  readonly #descriptor: number;

  constructor(
    dir: string,
    private readonly scrubber: Scrubber,
  ) {
    this.#descriptor = openSync(join(dir, FILES.verdicts), 'a');
  }

  append(line: LogLine): void {
    writeFileSync(this.#descriptor, serialise(line, this.scrubber));
  }

  close(): void {
    fsyncSync(this.#descriptor);
    closeSync(this.#descriptor);
  }
}

/** The line as it is stored: JSON, without secrets. */
export function serialise(given: LogLine, scrubber: Scrubber): string {
  // Scrubbed before it is cut, or half of a secret could stay.
  const line = given.error
    ? { ...given, error: { ...given.error, message: excerpt(scrubber.text(given.error.message), MESSAGE_LENGTH) } }
    : given;
  try {
    return scrubbed(line, scrubber);
  } catch {
    // A reply that JSON cannot hold, such as a circular one, must not cost its verdict.
    return scrubbed({ ...line, output: storable(line.output), raw: storable(line.raw) }, scrubber);
  }
}

function scrubbed(line: LogLine, scrubber: Scrubber): string {
  const json = JSON.stringify(line);
  if (!scrubber.mayBeIn(json)) return `${json}\n`;
  const copy: LogLine = JSON.parse(json);
  const [output, raw, version, build] = scrubber.json([copy.output, copy.raw, copy.version, copy.build] as const);
  const redacted = copy.redacted || JSON.stringify(output) !== JSON.stringify(copy.output) || undefined;
  return `${JSON.stringify({ ...copy, output, raw, version, build, redacted })}\n`;
}

function storable(value: unknown): unknown {
  try {
    JSON.stringify(value);
    return value;
  } catch {
    return inspect(value, { depth: 6, maxStringLength: null, breakLength: Number.POSITIVE_INFINITY });
  }
}

/** Where in a user's files something stands. */
export interface Place {
  file: string;
  line?: number | undefined;
}

export function describePlace({ file, line }: Place): string {
  return line === undefined ? file : `${file}:${line}`;
}

/** Bad usage or input. It is thrown before any call is made, and its message gives the place and the fix. */
export class InputError extends Error {
  override name = 'InputError';

  constructor(problem: string, place?: Place) {
    super(place ? `${describePlace(place)}: ${problem}` : problem);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

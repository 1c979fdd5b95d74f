import { hash } from 'node:crypto';

/** SHA-256, in hex. */
export function digest(content: string | Uint8Array): string {
  return hash('sha256', content);
}

/** A number in [0, 1) that depends on nothing but the given values. */
export function uniform(...values: unknown[]): number {
  return Number.parseInt(digest(JSON.stringify(values)).slice(0, 12), 16) / 2 ** 48;
}

import stringWidth from 'string-width';
import { printable } from './printable.js';

const WIDTH = 100;
const GAP = 2;

/** Breaks a sentence into lines at its spaces. The first line starts with `bullet`, and the others line up with it. */
export function paragraph(text: string, bullet = ''): string {
  const lines: string[] = [];
  for (const word of printable(text).split(' ')) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && stringWidth(longer) <= WIDTH) lines[lines.length - 1] = longer;
    else lines.push((lines.length === 0 ? bullet : ' '.repeat(bullet.length)) + word);
  }
  return `${lines.join('\n')}\n`;
}

/** Cuts text to a number of terminal columns. */
export function fit(text: string, columns: number): string {
  const characters = [...printable(text)].slice(0, columns + 1);
  if (stringWidth(characters.join('')) <= columns) return characters.join('');
  while (stringWidth(characters.join('')) >= columns) characters.pop();
  return `${characters.join('')}…`;
}

export interface Table {
  title: string;
  header: string[];
  rows: string[][];
  /** How many leading columns hold names. The others hold numbers, and align right. */
  names: number;
}

/** A titled table after an empty line, without the columns that are empty in every row. Nothing without rows. */
export function* table({ title, header, rows, names }: Table): Generator<string> {
  if (rows.length === 0) return;
  const shown = [...header.keys()].filter((column) => rows.some((row) => row[column]));
  const cellsOf = (row: string[]): string[] => shown.map((column) => printable(row[column] ?? ''));
  const widths = shown.map(() => 0);
  for (const row of [header, ...rows]) {
    for (const [position, cell] of cellsOf(row).entries())
      widths[position] = Math.max(widths[position]!, stringWidth(cell));
  }
  yield `\n${paragraph(title)}`;
  for (const row of [header, ...rows]) {
    const padded = cellsOf(row).map((cell, position) => {
      const space = ' '.repeat(widths[position]! - stringWidth(cell));
      return shown[position]! < names ? cell + space : space + cell;
    });
    yield `${padded.join(' '.repeat(GAP)).trimEnd()}\n`;
  }
}

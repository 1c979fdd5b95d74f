import { CsvError, type Options, parse } from 'csv-parse/sync';
import { InputError, type Place } from '../common/input-error.js';
import { fold, quote } from '../common/words.js';
import type { Row, Rows } from './rows.js';

const SEPARATORS = [',', ';', '\t', '|'];
const HEADER_WITHIN_ROWS = 50;
const OPTIONS: Options = { record_delimiter: ['\r\n', '\n', '\r'], relax_column_count: true, relax_quotes: true };
/** As in "action.tool;notes" or "Tools. Set 3", which only start like a dotted column. */
const NOT_A_PATH = /\.(\s|[^.]*[,;|\t])/;
const UNCLOSED = 'a quote that opens a cell here is not closed. Close it, and double the quotes inside the cell ("").';

interface Header {
  separator: string;
  index: number;
  cells: string[];
}

/** Reads CSV or TSV as spreadsheets save it and as people type it. An empty cell is an absent value. */
export function readTable(text: string, file: string, usual: string, isColumn: (name: string) => boolean): Rows {
  const header = findHeader(text, file, usual, isColumn);
  const names = header.cells
    .slice(0, header.cells.findLastIndex((cell) => !isEmpty(cell)) + 1)
    .map((cell) => cell.trim());
  // Space after the header's separators is layout, so the same space in the rows is too.
  const trim = header.cells.slice(1).some((cell) => cell.startsWith(' '));
  const rows: Row[] = [];
  const lines: number[] = [];
  let line = 1;
  let offset = 0;

  const take = (cells: string[], index: number): void => {
    const place = { file, line };
    line++;
    for (const cell of cells) {
      const breaks = cell.match(/\r\n?|\n/g)?.length ?? 0;
      if (breaks === 0) continue;
      line += breaks;
      // Stray quotes are tolerated within a line. Across lines, one would swallow whole rows.
      offset = text.indexOf(`"${cell.replaceAll('"', '""')}"`, offset);
      if (offset < 0) throw new InputError(UNCLOSED, place);
    }
    if (index === header.index) checkNames(names, place);
    if (index <= header.index || cells.every(isEmpty) || isHeaderAgain(cells, names)) return;
    if (!cells.slice(names.length).every(isEmpty)) {
      const problem = `this row has more cells than the header's ${names.length}.`;
      throw new InputError(`${problem} Put quotes around text that holds ${quote(header.separator)}.`, place);
    }
    const entries = names.map((name, column) => [name, isEmpty(cells[column]) ? undefined : cells[column]]);
    rows.push(Object.fromEntries(entries.filter(([name]) => name !== '')));
    lines.push(place.line);
  };

  let index = 0;
  try {
    parse(text, { ...OPTIONS, delimiter: header.separator, trim, on_record: (cells) => void take(cells, index++) });
  } catch (error) {
    throw error instanceof CsvError ? new InputError(UNCLOSED, { file, line }) : error;
  }
  return { rows, place: (row) => ({ file, line: lines[row] }) };
}

/** The header is the first row, under any separator, that names a known column. Failing that, it is the first widest. */
function findHeader(text: string, file: string, usual: string, isColumn: (name: string) => boolean): Header {
  const start = text.slice(0, 2 ** 18);
  const candidates = [...new Set([usual, ...SEPARATORS])].flatMap((separator) => {
    const options = { ...OPTIONS, delimiter: separator, to: HEADER_WITHIN_ROWS, skip_records_with_error: true };
    let widestAbove = 0;
    return parse(start, options).map((cells, index) => {
      const width = cells.filter((cell) => !isEmpty(cell)).length;
      const named = cells.filter((cell) => isColumn(cell) && !NOT_A_PATH.test(cell.trim())).length;
      // Under a row as wide, a cell that happens to say "history" is data, and that row is no title.
      const known = named > 1 || named === width || width > widestAbove ? named : 0;
      widestAbove = Math.max(widestAbove, width);
      return { separator, index, cells, width, known };
    });
  });
  const [named] = candidates.filter(({ known }) => known > 0).sort((a, b) => a.index - b.index || b.known - a.known);
  const rival =
    named && candidates.find(({ separator, known }) => separator === named.separator && known > named.known);
  if (rival) {
    const problem = `rows ${named.index + 1} and ${rival.index + 1} both look like the header.`;
    throw new InputError(`${problem} Remove or reword the one that is not.`, { file, line: named.index + 1 });
  }
  const [widest] = candidates.sort((a, b) => b.width - a.width || a.index - b.index);
  return named ?? widest ?? { separator: usual, index: 0, cells: [] };
}

function checkNames(names: string[], place: Place): void {
  const seen = new Set<string>();
  for (const name of names.filter(Boolean)) {
    if (seen.has(fold(name))) throw new InputError(`the column ${quote(name)} is repeated. Rename one.`, place);
    seen.add(fold(name));
  }
}

function isEmpty(cell: string | undefined): boolean {
  return cell === undefined || cell.trim() === '';
}

/** Joined exports repeat their header. */
function isHeaderAgain(cells: string[], names: string[]): boolean {
  return names.length > 1 && names.every((name, column) => cells[column]?.trim() === name);
}

// Where text ends up on a terminal.

export interface Position {
  cols: number;
  rows: number;
}

const isPlain = (text: string): boolean => /^[ -~]*$/.test(text);

export const widthOf = (text: string): number =>
  isPlain(text) ? text.length : require('#util/inspect').getStringWidth(text);

/** Where the cursor is after `text` has been written from the top left corner. */
export function positionAfter(text: string, columns: number, tabSize: number): Position {
  let rows = 0;
  let offset = 0;
  for (const character of isPlain(text)
    ? text
    : require('#util/inspect').stripVTControlCharacters(text)) {
    if (character === '\n') {
      rows += Math.ceil(offset / columns) || 1;
      offset = 0;
    } else if (character === '\t') {
      offset += tabSize - (offset % tabSize);
    } else {
      const width = widthOf(character);
      // A wide character does not fit in the last column.
      offset += width === 2 && (offset + 1) % columns === 0 ? 3 : width;
    }
  }
  return { cols: offset % columns, rows: rows + Math.floor(offset / columns) };
}

/** Completions in columns. An empty string among them ends a group. */
export function tabulate(completions: string[], columns: number): string {
  const widths = completions.map(widthOf);
  const cell = widths.reduce((widest, width) => Math.max(widest, width), 0) + 2;
  const perRow = columns === Infinity ? 1 : Math.floor(columns / cell) || 1;
  let table = '\r\n';
  let inRow = 0;
  for (const [index, completion] of completions.entries()) {
    if (completion === '' || inRow === perRow) {
      table += '\r\n';
      inRow = 0;
    }
    if (completion === '') table += '\r\n';
    else table += ' '.repeat(inRow++ > 0 ? cell - widths[index - 1] : 0) + completion;
  }
  return inRow > 0 ? `${table}\r\n\r\n` : table;
}

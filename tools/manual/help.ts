// Reads the program's own `--help` texts, which are the one source of the command reference, the
// man page and the completions.
import { execFileSync } from 'node:child_process';

/** A flag, a command or an argument, and what it means. */
export interface Row {
  term: string;
  meaning: string;
}

export interface Page {
  /** Empty for spindle itself. */
  name: string;
  usage: string[];
  /** Paragraphs and tables, in their order. */
  blocks: (string | Row[])[];
}

function rowIn(line: string): Row {
  const [term = '', ...meaning] = line.trim().split(/ {2,}/);
  return { term, meaning: meaning.join(' ') };
}

function readPage(program: string, name: string): Page {
  const text = execFileSync(program, name ? [name, '--help'] : ['--help'], { encoding: 'utf8' });
  const page: Page = { name, usage: [], blocks: [] };
  for (const [block] of text.matchAll(/^Usage: .*(\n {7}.*)*|(^ {2}.*\n)+|(^\S.*\n)+/gm)) {
    const lines = block.trimEnd().split('\n');
    if (block.startsWith('Usage: ')) page.usage = lines.map((line) => line.slice('Usage: '.length));
    else page.blocks.push(block.startsWith(' ') ? lines.map(rowIn) : lines.join(' '));
  }
  return page;
}

export const rowsOf = (page: Page): Row[] => page.blocks.filter(Array.isArray).flat();

/** The rows whose term is a plain word: spindle's commands, or the questions of one of them. */
export const choicesOf = (page: Page): Row[] =>
  rowsOf(page)
    .filter(({ term }) => /^[a-z]/.test(term))
    .map(({ term, meaning }) => ({ term: term.replace(/ .*/, ''), meaning }));

export function flagsOf(page: Page): Row[] {
  const lines = page.usage.map((term) => ({ term, meaning: '' }));
  const flags = [...lines, ...rowsOf(page)].flatMap(({ term, meaning }) =>
    Array.from(term.matchAll(/--[a-z][\w.-]*/g), ([flag]) => [flag, meaning] as const),
  );
  return Array.from(new Map(flags), ([term, meaning]) => ({ term, meaning }));
}

/** spindle's own page, and then each command's. */
export function readHelp(program: string): [Page, ...Page[]] {
  const main = readPage(program, '');
  return [main, ...choicesOf(main).map(({ term }) => readPage(program, term))];
}

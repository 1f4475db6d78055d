// The command reference, as Markdown and as a man page.
import type { Page, Row } from './help.ts';

export function toMarkdown(pages: Page[]): string {
  const row = ({ term, meaning }: Row) => `| \`${term}\` | ${meaning} |`;
  const table = (rows: Row[]) => ['| | |', '| --- | --- |', ...rows.map(row)].join('\n');
  const sections = pages.flatMap(({ name, usage, blocks }) => [
    `## spindle ${name}`.trim(),
    ['```text', ...usage, '```'].join('\n'),
    ...blocks.map((block) => (typeof block === 'string' ? block : table(block))),
  ]);
  const note =
    'This is the text of `--help` and `man spindle`. `make docs` writes the page from it.';
  return `${['# Commands', note, ...sections].join('\n\n')}\n`;
}

export function toManPage(pages: Page[], version: string): string {
  const plain = (text: string) => `\\&${text.replaceAll('\\', '\\e').replaceAll('-', '\\-')}`;
  const item = ({ term, meaning }: Row) => `.TP\n\\fB${plain(term)}\\fR\n${plain(meaning)}`;
  const sections = pages.flatMap(({ name, usage, blocks }) => [
    `.SH ${name ? `SPINDLE ${name.toUpperCase()}` : 'SYNOPSIS'}`,
    ...['.nf', ...usage.map(plain), '.fi'],
    ...(name ? [] : ['.SH DESCRIPTION']),
    ...blocks.flatMap((block) =>
      typeof block === 'string' ? ['.PP', plain(block)] : block.map(item),
    ),
  ]);
  const opening = [
    `.TH SPINDLE 1 "" "spindle ${version}"`,
    '.SH NAME',
    'spindle \\- run, supervise and diagnose Node.js services',
  ];
  return `${[...opening, ...sections].join('\n')}\n`;
}

// Each shell completes commands, a command's own words and flags, and file names.
import { choicesOf, flagsOf, type Page, type Row } from './help.ts';

const terms = (rows: Row[]): string => rows.map(({ term }) => term).join(' ');

/** Shell code that sets `flags` and `choices` for the command in `word`. */
function chooser([main, ...commands]: [Page, ...Page[]], word: string, position: string): string {
  const cases = commands.map(
    (page) =>
      `    ${page.name}) flags='--help ${terms(flagsOf(page))}' choices='${terms(choicesOf(page))}' ;;`,
  );
  return `  local flags choices
  case ${word} in
${cases.join('\n')}
    *) flags='${terms(flagsOf(main))}' choices= ;;
  esac
  if (( ${position} == 1 )); then choices='${terms(choicesOf(main))}'; fi`;
}

export const forBash = (pages: [Page, ...Page[]]): string => `_spindle() {
${chooser(pages, `\${COMP_WORDS[1]}`, 'COMP_CWORD')}
  if [[ $2 == -* ]]; then choices=$flags; fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$2"; compgen -f -- "$2")
}
complete -o filenames -F _spindle spindle
`;

export const forZsh = (pages: [Page, ...Page[]]): string => `#compdef spindle
${chooser(pages, '$words[2]', 'CURRENT - 1')}
  if [[ $PREFIX == -* ]]; then choices=$flags; else _files; fi
  compadd -- \${=choices}
`;

export function forFish(pages: Page[]): string {
  const quoted = (text: string) => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const lines = pages.flatMap((page) => {
    const when = page.name ? `__fish_seen_subcommand_from ${page.name}` : '__fish_use_subcommand';
    const offer = (how: string, meaning: string) =>
      `complete -c spindle -n ${quoted(when)} ${how} -d ${quoted(meaning)}\n`;
    return [
      ...choicesOf(page).map(({ term, meaning }) => offer(`-a ${term}`, meaning)),
      ...flagsOf(page).map(({ term, meaning }) => offer(`-l ${term.slice(2)}`, meaning)),
    ];
  });
  return lines.join('');
}

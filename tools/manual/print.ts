// Prints docs/commands.md.
//
//   node tools/manual/print.ts PROGRAM
import { readHelp } from './help.ts';
import { toMarkdown } from './reference.ts';

process.stdout.write(toMarkdown(readHelp(process.argv[2] ?? 'build/bin/spindle')));

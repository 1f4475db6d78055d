// What the kernel and V8's library allow, for the rows that they bound. The figures go under spindle.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { type Figure, RUNTIMES } from '../runtimes.ts';

export function run(runtime: string): Figure[] {
  if (runtime !== 'spindle') return [];
  const [program = ''] = RUNTIMES.spindle ?? [];
  const printed = execFileSync(path.join(path.dirname(program), 'floors'), { encoding: 'utf8' });
  const RUNS = 15;
  const began = performance.now();
  for (let count = 0; count < RUNS; count++) execFileSync(program, ['--version']);
  const rate = (1000 * RUNS) / (performance.now() - began);
  return [
    ...Array.from(printed.matchAll(/.+/g), ([line]) => JSON.parse(line)),
    { name: "Start: loading V8's library alone", rate },
  ];
}

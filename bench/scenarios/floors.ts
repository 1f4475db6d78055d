// What the kernel and V8's library allow, for the rows that they bound. The figures go under spindle.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { type Figure, listening, RUNTIMES } from '../runtimes.ts';
import { score } from '../servers.ts';

export async function run(runtime: string): Promise<Figure[]> {
  if (runtime !== 'spindle') return [];
  const [program = ''] = RUNTIMES.spindle ?? [];
  const floors = path.join(path.dirname(program), 'floors');
  const printed = execFileSync(floors, { encoding: 'utf8' });
  const RUNS = 15;
  const began = performance.now();
  for (let count = 0; count < RUNS; count++) execFileSync(program, ['--version']);
  const rate = (1000 * RUNS) / (performance.now() - began);
  await using server = await listening(floors, ['serve']);
  if (server === null) throw new Error('the bare server did not start');
  const name = 'An HTTP request: system calls alone';
  return [
    { name, rate: await score(server, { name }) },
    ...Array.from(printed.matchAll(/.+/g), ([line]) => JSON.parse(line)),
    { name: "Start: loading V8's library alone", rate },
  ];
}

// Runs the benchmarks on spindle and its peers, interleaved. See README.md beside this file.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { type Figure, RUNTIMES, start } from './runtimes.ts';
import { runServer } from './servers.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '3' },
    runtimes: { type: 'string', default: Object.keys(RUNTIMES).join() },
    only: { type: 'string', default: '' },
  },
});
const runtimes = values.runtimes.split(',');

async function runProgram(runtime: string, file: string): Promise<Figure[]> {
  const child = start(runtime, [file], { BENCH_ONLY: values.only });
  const [output] = await Promise.all([
    child.stdout ? text(child.stdout) : '',
    once(child, 'close'),
  ]);
  return Array.from(output.matchAll(/^\{"name":.*/gm), ([line]) => JSON.parse(line));
}

async function runStartUp(runtime: string, file: string): Promise<Figure[]> {
  const RUNS = 15;
  const began = performance.now();
  for (let run = 0; run < RUNS; run++) {
    const child = start(runtime, [file]);
    child.stdout?.resume();
    if ((await once(child, 'close'))[0] !== 0) return [];
  }
  const rate = (1000 * RUNS) / (performance.now() - began);
  return [{ name: /^\/\/ (.*)/.exec(fs.readFileSync(file, 'utf8'))?.[1] ?? file, rate }];
}

const RUNNERS: Record<string, (runtime: string, file: string, only: RegExp) => Promise<Figure[]>> =
  {
    programs: runProgram,
    scenarios: async (runtime, file) => (await import(file)).run(runtime),
    servers: runServer,
    starts: runStartUp,
  };

const median = (numbers: number[] = []): number | undefined =>
  numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

function printRow(name: string, unit: string | undefined, samples: Record<string, number[]>): void {
  const medians = Object.fromEntries(
    runtimes.map((runtime) => [runtime, median(samples[runtime])]),
  );
  const peers = runtimes.flatMap((runtime) =>
    runtime === 'spindle' ? [] : (medians[runtime] ?? []),
  );
  const ratio = (peer: number | undefined) => {
    const quotient = (medians.spindle ?? Number.NaN) / (peer ?? Number.NaN);
    return quotient > 0 && Number.isFinite(quotient) ? quotient.toFixed(2) : '';
  };
  const cells = Object.values(medians).map((value) =>
    value === undefined ? '' : compact.format(value),
  );
  const best = (unit ? Math.min : Math.max)(...peers);
  console.log(
    `| ${[unit ? `${name} (${unit})` : name, ...cells, ratio(medians.node), ratio(best)].join(' | ')} |`,
  );
}

console.log(`| Work (a second) | ${runtimes.join(' | ')} | to Node | to the best |`);
console.log(`|---${'|--:'.repeat(runtimes.length + 2)}|`);
for (const file of fs
  .globSync(`{${Object.keys(RUNNERS)}}/*.{cjs,ts}`, { cwd: import.meta.dirname })
  .sort()) {
  if (positionals.length > 0 && !positionals.some((part) => file.includes(part))) continue;
  const rows = new Map<string, { unit?: string; samples: Record<string, number[]> }>();
  for (let round = 0; round < Number(values.rounds); round++) {
    for (const runtime of runtimes) {
      const run = RUNNERS[path.dirname(file)] ?? runProgram;
      for (const { name, rate, unit } of await run(
        runtime,
        path.join(import.meta.dirname, file),
        new RegExp(values.only),
      )) {
        const { samples } = rows.getOrInsert(name, { unit, samples: {} });
        samples[runtime] = [...(samples[runtime] ?? []), rate];
      }
    }
  }
  for (const [name, { unit, samples }] of rows) printRow(name, unit, samples);
}

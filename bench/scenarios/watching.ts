// What being watched costs a loaded node:http server. The peers have nothing to compare.
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import service from '../../tests/support/service.cjs';
import { type Figure, listening, type Server, start } from '../runtimes.ts';
import { drive } from '../servers.ts';
import { cpuSeconds } from '../usage.ts';

const SERVER = path.join(import.meta.dirname, '../servers/http.cjs');
const SECONDS = 4;

/** Both are loaded at the same time, so that the machine's moods touch them alike. */
async function extraCost(plain: Server, watched: Server): Promise<number> {
  const [base = 0, other = 0] = await Promise.all(
    [plain, watched].map(async ({ pid, port }) => {
      const before = cpuSeconds(pid);
      const requests = await drive(port, { name: 'node:http' }, SECONDS);
      return (cpuSeconds(pid) - before) / requests;
    }),
  );
  return 100 * (other / base - 1);
}

export async function run(runtime: string): Promise<Figure[]> {
  if (runtime !== 'spindle') return [];
  const admin = await service.freePort();
  await using plain = await listening(runtime, [SERVER]);
  await using watched = await listening(runtime, [`--admin=${admin}`, SERVER]);
  if (plain === null || watched === null) return [];
  const warm = () =>
    Promise.all([plain, watched].map(({ port }) => drive(port, { name: 'Warming up' }, 1)));
  await warm();

  const scraping = setInterval(() => service.get(admin, '/metrics'), 1000);
  const [own, all] = [cpuSeconds(watched.pid, 'spindle-monitor'), cpuSeconds(watched.pid)];
  const scraped = await extraCost(plain, watched);
  const share =
    (cpuSeconds(watched.pid, 'spindle-monitor') - own) / (cpuSeconds(watched.pid) - all);
  clearInterval(scraping);

  using folder = fs.mkdtempDisposableSync(path.join(os.tmpdir(), 'spindle-bench-'));
  const flags = [
    `--pid=${watched.pid}`,
    `--duration=${SECONDS + 1}`,
    `--output=${folder.path}/report.html`,
  ];
  const doctor = start(runtime, ['doctor', ...flags]);
  const ended = once(doctor, 'exit');
  await warm(); // The profiler's start has V8 compile the hot code again.
  const recorded = await extraCost(plain, watched);
  await ended;
  return [
    {
      name: "The monitor's thread, scraped each second",
      rate: 100 * share,
      unit: "% of the server's CPU",
    },
    { name: 'With --admin, scraped each second', rate: scraped, unit: '% more CPU a request' },
    { name: 'While the doctor records', rate: recorded, unit: '% more CPU a request' },
  ];
}

// What a server costs while it has little or nothing to do.
import path from 'node:path';
import service from '../../tests/support/service.cjs';
import { type Figure, listening, type Server } from '../runtimes.ts';
import { drive } from '../servers.ts';
import { cpuSeconds, residentMib } from '../usage.ts';

const { Line, sleep } = service;
const support = (name: string): string => path.join(import.meta.dirname, '../support', name);
const CONNECTIONS = 10_000;
const REQUESTS_EACH_MS = 5;

async function percentOfCore(server: Server, work: () => Promise<unknown>): Promise<number> {
  const [used, began] = [cpuSeconds(server.pid), performance.now()];
  await work();
  return (1e5 * (cpuSeconds(server.pid) - used)) / (performance.now() - began);
}

async function idleCost(runtime: string): Promise<Figure[]> {
  await using server = await listening(runtime, [support('idle_pool.cjs')]);
  if (server === null) return [];
  await sleep(1000);
  const rate = await percentOfCore(server, () => sleep(3000));
  return [{ name: 'An idle server with an idle pool', rate, unit: '% of a core' }];
}

/** Requests leave on a schedule, whether or not the earlier ones have been answered. */
async function fixedRate(server: Server): Promise<Figure[]> {
  const lines = Array.from({ length: 64 }, () => new Line(server.port));
  await Promise.all(lines.map((line) => line.ask('/')[0]));
  const answers: Promise<number>[] = [];
  const cpu = await percentOfCore(server, async () => {
    for (
      const began = performance.now();
      answers.length < 3000 * REQUESTS_EACH_MS;
      await sleep(1)
    ) {
      while (answers.length < (performance.now() - began) * REQUESTS_EACH_MS) {
        const sentAt = performance.now();
        answers.push(
          lines[answers.length % lines.length].ask('/')[0].then(() => performance.now() - sentAt),
        );
      }
    }
  });
  const times = (await Promise.all(answers)).sort((a, b) => a - b);
  for (const line of lines) line.socket.destroy();
  const name = `At ${REQUESTS_EACH_MS},000 requests a second`;
  return [
    { name: `${name}: p99`, rate: times[Math.floor(0.99 * times.length)], unit: 'ms' },
    { name: `${name}: CPU`, rate: cpu, unit: '% of a core' },
  ];
}

async function idleConnections(server: Server): Promise<Figure> {
  const before = residentMib(server.pid);
  const lines = [];
  while (lines.length < CONNECTIONS) {
    const batch = Array.from({ length: 200 }, () => new Line(server.port));
    await Promise.all(batch.map((line) => line.ask('/')[0]));
    lines.push(...batch);
  }
  const rate = (1024 * (residentMib(server.pid) - before)) / CONNECTIONS;
  for (const line of lines) line.socket.destroy();
  return { name: 'Each of 10,000 idle keep-alive connections', rate, unit: 'KiB' };
}

export async function run(runtime: string): Promise<Figure[]> {
  const figures = await idleCost(runtime);
  await using server = await listening(runtime, [support('blockable_server.cjs')]);
  if (server === null) return figures;
  await drive(server.port, { name: 'Warming up' }, 1);
  return [...figures, ...(await fixedRate(server)), await idleConnections(server)];
}

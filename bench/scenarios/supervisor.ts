// Two instances and 16 keep-alive clients that never retry: `spindle serve` beside `node:cluster`.
import path from 'node:path';
import service from '../../tests/support/service.cjs';
import { type Figure, listening } from '../runtimes.ts';
import { residentMib } from '../usage.ts';

const { Line, freePort, sleep } = service;
const SERVER = path.join(import.meta.dirname, '../support/blockable_server.cjs');
const RELOADS = 10;

/** Keeps the clients asking for as long as `work` takes. */
async function underLoad(port: number, work: () => Promise<unknown>) {
  const seen = { failures: 0, longestMs: 0 };
  let isOver = false;
  async function client(): Promise<void> {
    let line = new Line(port);
    for (; !isOver; await sleep(1)) {
      if (line.isClosed || line.wasToldToClose) line = new Line(port);
      const began = performance.now();
      await line.ask('/')[0].catch(() => seen.failures++);
      seen.longestMs = Math.max(seen.longestMs, performance.now() - began);
    }
    line.socket.destroy();
  }
  const clients = Array.from({ length: 16 }, client);
  await sleep(500);
  await work();
  isOver = true;
  await Promise.all(clients);
  return seen;
}

export async function run(runtime: string): Promise<Figure[]> {
  const env = { PORT: await freePort() };
  const own = ['serve', SERVER, '--instances=2', `--name=bench-${process.pid}`, '--stall-log=off'];
  await using server = await (runtime === 'spindle'
    ? listening(runtime, own, env)
    : listening(runtime, [SERVER], { ...env, WORKERS: 2 }));
  if (server === null) return [];
  const blocked = await underLoad(server.port, async () => {
    using line = new Line(server.port);
    await line.ask('/block?2000')[0];
  });
  const reloaded = await underLoad(server.port, async () => {
    for (let count = 0; count < RELOADS; count++) {
      process.kill(server.pid, 'SIGHUP');
      await sleep(500);
    }
  });
  return [
    {
      name: "One of two instances blocked for 2 s: others' longest wait",
      rate: blocked.longestMs,
      unit: 'ms',
    },
    { name: `${RELOADS} reloads under load: failed`, rate: reloaded.failures, unit: 'requests' },
    { name: `${RELOADS} reloads under load: longest wait`, rate: reloaded.longestMs, unit: 'ms' },
    { name: 'The supervisor or primary: RSS', rate: residentMib(server.pid), unit: 'MiB' },
  ];
}

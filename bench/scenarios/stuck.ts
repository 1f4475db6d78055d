// How soon an endless loop is named, and how the admin port answers meanwhile.
import { once } from 'node:events';
import path from 'node:path';
import service from '../../tests/support/service.cjs';
import { type Figure, RUNTIMES } from '../runtimes.ts';

const { freePort, get, startProgram } = service;
const SERVER = path.join(import.meta.dirname, '../support/blockable_server.cjs');

export async function run(runtime: string): Promise<Figure[]> {
  if (runtime !== 'spindle') return [];
  const admin = await freePort();
  await using server = startProgram(RUNTIMES.spindle?.[0], [`--admin=${admin}`, SERVER]);
  const [port] = await server.until(/\d+/);
  await get(port, '/');
  const sentAt = performance.now();
  get(port, '/block?Infinity').catch(() => {});
  while (!/blocked at .*blockable_server/.test(server.output)) await once(server.stderr, 'data');
  const named = performance.now() - sentAt;

  const times = [];
  while (times.length < 50) {
    const askedAt = performance.now();
    await get(admin, '/metrics');
    times.push(performance.now() - askedAt);
  }
  return [
    { name: 'An endless loop: from the request to its line in the log', rate: named, unit: 'ms' },
    { name: 'An endless loop: the slowest of 50 scrapes', rate: Math.max(...times), unit: 'ms' },
  ];
}

// Keeps two supervised services under light, mixed load on loopback.
//
//   node tests/soak/run.ts SPINDLE SECONDS
//
// Both are stalled now and then. One is also reloaded and has instances killed. The other keeps its
// instances throughout, since replacing them would hide a leak.
import { randomInt } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { eventually, freePort, startProgram } from '../support/service.cjs';
import { httpClient, Ledger, post, webSocketClient } from './clients.ts';
import { isStopped, peerPorts, type Usage, usageOf } from './processes.ts';

const spindle = path.resolve(process.argv[2] ?? 'build/bin/spindle');
const seconds = Number(process.argv[3] ?? 1800);
// A shorter run is mostly warm-up, and its growth is shown but not judged.
const SHORTEST_JUDGED_SECONDS = 600;
const ALLOWED_GROWTH = { share: 0.05, megabytes: 1, descriptors: 4 };

const folder = fs.mkdtempSync(`${os.tmpdir()}/spindle-soak-`);
process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
const end = AbortSignal.timeout(seconds * 1000);
const ledger = new Ledger();
const events = { stalls: 0, reloads: 0, kills: 0 };
const order = (...words: string[]) => promisify(execFile)(spindle, words);

async function serve(role: string) {
  const name = `soak-${role}-${process.pid}`;
  const port: number = await freePort();
  const flags = ['--name', name, '--instances', '2', '--kill-timeout', '5000', '--no-warnings'];
  const supervisor = startProgram(
    spindle,
    ['serve', `${import.meta.dirname}/service.ts`, ...flags],
    {
      env: { PORT: port, FOLDER: folder },
    },
  );
  await supervisor.until(/is serving/);
  const serving = async (): Promise<number[]> =>
    JSON.parse((await order('status', name, '--json')).stdout)[0]
      .instances.filter(({ state }: { state: string }) => /serving|blocked/.test(state))
      .map(({ pid }: { pid: number }) => pid);
  return { name, port, supervisor, serving };
}

const steady = await serve('steady');
const churned = await serve('churned');

async function repeat(averageMs: number, action: () => unknown): Promise<void> {
  while (await sleep(randomInt(2 * averageMs), true, { signal: end }).catch(() => false)) {
    await action();
  }
}

async function stall(port: number): Promise<void> {
  events.stalls++;
  await post(port, '/stall', false, ledger);
}

async function reload(): Promise<void> {
  events.reloads++;
  ledger.latestEvent = `a reload at ${new Date().toISOString()}`;
  await order('reload', churned.name).catch((error) => ledger.complain(`${error}`));
}

// It is stopped first, so that the connections that it holds can be listed exactly.
async function killInstance(): Promise<void> {
  events.kills++;
  const victim = (await churned.serving())[randomInt(2)] ?? Number.NaN;
  process.kill(victim, 'SIGSTOP');
  while (!isStopped(victim));
  ledger.doomed = peerPorts(victim);
  process.kill(victim, 'SIGKILL');
  ledger.latestEvent = `a kill at ${new Date().toISOString()}`;
  await eventually(async () => (await churned.serving()).filter((pid) => pid !== victim)[1]);
  await sleep(2000); // An instance that dies younger counts towards a crash loop.
  ledger.doomed.clear();
}

const watched = Object.entries({
  'Steady instances': await steady.serving(),
  'Their supervisor': [steady.supervisor.pid],
  'The churned supervisor': [churned.supervisor.pid],
}).map(([title, pids]) => ({ title, pids, samples: [] as Usage[] }));

/** Compares the third quarter's median with the last's. The first half is left for warming up. */
function judge(title: string, samples: Usage[], key: keyof Usage): string {
  const medians = [0, 1, 2, 3].map((quarter) => {
    const part = samples.slice(
      (quarter * samples.length) / 4,
      ((quarter + 1) * samples.length) / 4,
    );
    return part.map((usage) => usage[key]).sort((a, b) => a - b)[part.length >> 1] ?? Number.NaN;
  });
  const [, , before = 0, after = 0] = medians;
  const isFlat = after <= before * (1 + ALLOWED_GROWTH.share) + ALLOWED_GROWTH[key];
  if (!isFlat && seconds >= SHORTEST_JUDGED_SECONDS) ledger.complain(`${title}: ${key} grew`);
  return `${key} ${medians.map((median) => median.toFixed(0)).join(', ')}`;
}

await Promise.all([
  ...[steady, churned].flatMap(({ port }) => [
    ...Array.from({ length: 8 }, () => httpClient(port, ledger, end)),
    ...Array.from({ length: 2 }, () => webSocketClient(port, ledger, end)),
    repeat(15_000, () => stall(port)),
  ]),
  repeat(12_000, () => (randomInt(2) === 0 ? reload() : killInstance())),
  repeat(1000, () => {
    for (const { pids, samples } of watched) samples.push(usageOf(pids));
  }),
]);

for (const { title, samples } of watched) {
  const figures = (['megabytes', 'descriptors'] as const).map((key) => judge(title, samples, key));
  console.log(`${title}, by quarter: ${figures.join('; ')}`);
}
const deaths =
  `${steady.supervisor.output}${churned.supervisor.output}`.match(/.*; restarting/g) ?? [];
if (deaths.length !== events.kills)
  ledger.complain(`Not all these were kills:\n${deaths.join('\n')}`);
for (const { name, supervisor } of [steady, churned]) {
  await order('stop', name);
  if ((await supervisor.ended) !== 0) ledger.complain(`${name} did not end cleanly`);
  if (ledger.problems.length > 0) console.error(supervisor.output.slice(-3000));
}
console.log({ ...events, right: ledger.right, lostToKills: ledger.lostToKills });
console.log(`${ledger.problems.length} problems in ${seconds} seconds`);
process.exitCode = ledger.problems.length > 0 || ledger.right === 0 ? 1 : 0;

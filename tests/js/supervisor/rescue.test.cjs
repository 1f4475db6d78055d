// spindle-only: the supervisor is spindle's own.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { scratch, seeded, test } = require('../../support/harness.cjs');
const { Line, eventually, get, sleep } = require('../../support/service.cjs');
const { serve } = require('./support.cjs');

const STRESS_MS = Number(process.env.STRESS_MS ?? 5000);
const linesTo = (port, length) => Array.from({ length }, () => new Line(port));
const pidsOf = (lines) => Promise.all(lines.map(async (line) => (await line.json('/')).pid));

test('while one instance is blocked, its keep-alive clients are served by the other', async () => {
  await using service = await serve();
  const [culprit, ...others] = linesTo(service.port, 21);
  const held = await eventually(async () => {
    const [own, ...rest] = await pidsOf([culprit, ...others]);
    return rest.includes(own) && culprit.ask(`/hold?${service.folder}/free`);
  });
  const blocked = Number((await service.until(/holding (\d+)/))[1]);
  assert.ok(!(await pidsOf(others)).includes(blocked));
  assert.notEqual(JSON.parse((await get(service.port, '/')).body).pid, blocked);

  fs.writeFileSync(`${service.folder}/free`, '');
  assert.equal(JSON.parse(await held[0]).pid, blocked);
  // The load evens out again.
  await eventually(async () => (await pidsOf(others)).filter((pid) => pid === blocked).length >= 6);
});

test('a connection on its way to an instance that is then killed goes to another', async () => {
  await using service = await serve();
  const [{ pid: frozen }] = await service.instances();
  process.kill(frozen, 'SIGSTOP');
  await eventually(() => fs.readFileSync(`/proc/${frozen}/stat`, 'utf8').includes(') T '));
  const [culprit, other] = linesTo(service.port, 2);
  const [blocked] = await pidsOf([culprit, other]);
  const held = culprit.json(`/hold?${service.folder}/free`);
  await service.until(/event loop blocked/);
  await service.instances(); // By its answer, the supervisor has passed the other connection on.
  const answer = other.json('/');
  process.kill(frozen, 'SIGKILL');
  assert.ok(![frozen, blocked].includes((await answer).pid));
  fs.writeFileSync(`${service.folder}/free`, '');
  await held;
});

test('with no healthy sibling, connections stay and are served later', async () => {
  await using service = await serve();
  await service.order('scale', '1');
  await eventually(async () => (await service.instances()).length === 1);
  const [culprit, other] = linesTo(service.port, 2);
  const [pid] = await pidsOf([other, culprit]);
  const held = culprit.json(`/hold?${service.folder}/free`);
  await service.until(/event loop blocked/);
  const waiting = other.json('/');
  fs.writeFileSync(`${service.folder}/free`, '');
  assert.deepEqual([(await held).pid, (await waiting).pid], [pid, pid]);
});

test('an instance that stays blocked has its stack logged, and is replaced', async () => {
  await using service = await serve({ flags: ['--hang-timeout', '1500', '--stall-log=off'] });
  const failed = assert.rejects(get(service.port, '/hold?/never'));
  await service.until(/is blocked:\n(?: {4}at .*\n)* {4}at .*answer \(.*app\.cjs:\d+/);
  await service.until(/was killed after being blocked.*restarting/);
  await failed;
});

test('under stalls, pipelining, reloads and kills, each request runs once and is answered in order', async () => {
  const LEDGER = `${scratch()}/ledger`;
  await using service = await serve({
    env: { LEDGER },
    flags: ['--stall-log=off', '--stall-threshold=10'],
  });
  await service.order('scale', '3');
  const below = seeded(20_270_102);
  const [answered, lost] = [new Set(), new Set()];
  let [next, kills, brokenConnections] = [0, 0, 0];
  let isOver = false;

  async function client() {
    let line = new Line(service.port);
    while (!isOver) {
      const numbers = Array.from({ length: 1 + below(4) * below(2) }, () => `${next++}`);
      const spin = below(150) === 0 ? [`/spin?${8 + below(25)}`] : [];
      const outcomes = await Promise.allSettled(
        line.ask(...numbers.map((number) => `/numbered?${number}`), ...spin),
      );
      for (const [index, number] of numbers.entries()) {
        if (outcomes[index].status === 'fulfilled')
          assert.equal(JSON.parse(outcomes[index].value).query, number);
        (outcomes[index].status === 'fulfilled' ? answered : lost).add(number);
      }
      if (line.isClosed) {
        // Only a kill may break a connection. With no sibling fit to take it, a drain asks it to close.
        assert.ok(
          kills > 0 || line.wasToldToClose,
          'a connection broke before anything was killed',
        );
        brokenConnections += line.wasToldToClose ? 0 : 1;
        line = new Line(service.port);
      }
      await sleep(below(3));
    }
  }

  const clients = Promise.all(Array.from({ length: 12 }, client));
  async function disturb(mayKill) {
    for (const end = Date.now() + STRESS_MS / 2; Date.now() < end; await sleep(below(200))) {
      if (!mayKill || below(2) === 0) {
        await service.order('reload');
        continue;
      }
      const serving = (await service.instances()).filter(({ state }) => state === 'serving');
      kills++;
      if (serving.length > 1) process.kill(serving[below(serving.length)].pid, 'SIGKILL');
    }
  }
  await Promise.race([clients, disturb(false).then(() => disturb(true))]);
  isOver = true;
  await clients;

  const runs = Array.from(fs.readFileSync(LEDGER, 'utf8').matchAll(/^\d+/gm), ([number]) => number);
  assert.equal(new Set(runs).size, runs.length, 'a request ran twice');
  assert.ok(answered.isSubsetOf(new Set(runs)) && answered.size > 100);
  assert.equal(answered.size + lost.size, next);
  assert.ok(brokenConnections <= 12 * kills);
});

// Scores the doctor: node bench/diagnosis/score.ts [case ...]. Cases take turns on two frameworks.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import service from '../../tests/support/service.cjs';
import { start } from '../runtimes.ts';
import cases from './fixtures/cases.cjs';

const CASES = path.join(import.meta.dirname, 'fixtures/cases.cjs');
const lines = fs.readFileSync(CASES, 'utf8').split('\n');
const chosen = process.argv.slice(2);
const score = { cases: 0, verdicts: 0, lines: 0, named: 0 };
using folder = fs.mkdtempDisposableSync(path.join(os.tmpdir(), 'spindle-bench-'));

for (const [index, [name, [verdict, rate]]] of Object.entries(cases).entries()) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const env = {
    CASE: name,
    FRAMEWORK: index % 2 ? 'fastify' : 'express',
    PORT: await service.freePort(),
  };
  const flags = [
    '--json',
    '--duration=4',
    '--stall-log=off',
    `--rate=${rate}`,
    `--load=http://127.0.0.1:${env.PORT}/`,
    `--output=${folder.path}/report.html`,
  ];
  const found = await json(
    start('spindle', ['doctor', path.join(import.meta.dirname, 'server.cjs'), ...flags], env)
      .stdout,
  );
  const marks = [name, name.replace('AfterDatabase', '')].map(
    (mark) => lines.findIndex((line) => line.endsWith(`// guilty: ${mark}`)) + 1,
  );
  const line = marks.find(Boolean);
  const isNamed = found.culprit === `${CASES}:${line}`;
  score.cases++;
  score.verdicts += Number(found.verdict === verdict);
  score.lines += Number(line !== undefined);
  score.named += Number(isNamed);
  if (found.verdict !== verdict || (line && !isNamed))
    console.log(
      `${name}: wanted ${verdict}, got ${found.verdict} at ${found.culprit}`,
      found.summary,
      found.evidence,
    );
}
console.log(
  `${score.verdicts} of ${score.cases} verdicts, and ${score.named} of ${score.lines} lines`,
);

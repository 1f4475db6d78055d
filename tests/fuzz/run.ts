// Runs the fuzzers, then replays what they have gathered through Node and spindle, which must agree.
//
//   node tests/fuzz/run.ts BUILD SECONDS [target ...]
//
// With zero seconds it only replays. The corpora, and any input that fails, are in BUILD/fuzz.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { TARGETS, type Target } from './targets.ts';

const COMPARED = ['http', 'url', 'exports', 'env'];
const [build = 'build', seconds = '600', ...chosen] = process.argv.slice(2);

function prepare(stem: string, { seeds, words }: Target): void {
  fs.mkdirSync(`${stem}.corpus`, { recursive: true });
  for (const [index, seed] of seeds.entries()) fs.writeFileSync(`${stem}.corpus/${index}`, seed);
  const escaped = (word: string) => Buffer.from(word).toString('hex').replace(/../g, '\\x$&');
  fs.writeFileSync(`${stem}.words`, ['a', ...words].map((word) => `"${escaped(word)}"\n`).join(''));
}

function fuzz(stem: string, { longest }: Target): boolean {
  const flags = [`-max_total_time=${seconds}`, `-max_len=${longest}`, `-dict=${stem}.words`];
  const log = fs.openSync(`${stem}.log`, 'w');
  const { status } = spawnSync(
    stem,
    [...flags, '-timeout=60', '-len_control=0', `-artifact_prefix=${stem}.`, `${stem}.corpus`],
    { stdio: ['ignore', log, log] },
  );
  const report = fs.readFileSync(`${stem}.log`, 'latin1').trimEnd().split('\n');
  console.log(`${path.basename(stem)}: ${report.slice(status === 0 ? -1 : -40).join('\n')}`);
  return status === 0;
}

function compare(name: string, stem: string): boolean {
  const [expected = [], actual = []] = [process.execPath, `${build}/bin/spindle`].map((runtime) =>
    execFileSync(runtime, ['--no-warnings', `${import.meta.dirname}/replay.ts`, name, stem], {
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: Number.POSITIVE_INFINITY,
    }).split('\n'),
  );
  const differences = expected
    .map((line, index) => `  Node:    ${line}\n  spindle: ${actual[index]}\n`)
    .filter((_, index) => expected[index] !== actual[index])
    .sort((one, other) => one.length - other.length);
  fs.writeFileSync(`${stem}.differences`, differences.join('\n'));
  const compared = expected.filter((line) => line && !line.endsWith('-> undefined')).length;
  console.log(`${name}: ${differences.length} of ${compared} comparable inputs differ from Node`);
  for (const difference of differences.slice(0, 5)) console.log(difference);
  return differences.length === 0;
}

for (const name of chosen.length > 0 ? chosen : Object.keys(TARGETS)) {
  const target = TARGETS[name];
  if (!target) throw new Error(`The targets are ${Object.keys(TARGETS).join(', ')}`);
  const stem = path.resolve(build, 'fuzz', name);
  prepare(stem, target);
  if (Number(seconds) > 0 && !fuzz(stem, target)) process.exitCode = 1;
  if (COMPARED.includes(name) && !compare(name, stem)) process.exitCode = 1;
}

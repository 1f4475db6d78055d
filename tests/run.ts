// Runs tests/js/**/*.test.{cjs,mjs}, each in a process of its own.
//
//   node tests/run.ts RUNTIME [text in a path ...]
//
// Give Node as the runtime to check the tests themselves: it skips those marked `// spindle-only`.
// A line `// flags: ...` gives flags to the runtime. A file marked `// alone` is about how the loop
// spends its time, and runs with nothing beside it. With TIMES=1 it prints how long each file took.
// One marked `// unsanitized` makes no sense under a sanitizer.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const LIMIT_MS = 300_000;
const [given = 'build/bin/spindle', ...filters] = process.argv.slice(2);
const runtime = given.includes('/') ? path.resolve(given) : given;
const isReference = path.basename(runtime) === 'node';
const folder = path.join(import.meta.dirname, 'js');

const chosen = fs
  .globSync('**/*.test.{cjs,mjs}', { cwd: folder, exclude: ['**/node_modules'] })
  .filter((file) => filters.length === 0 || filters.some((text) => file.includes(text)))
  .sort();
const isAlone = (file: string) =>
  /^\/\/ alone/m.test(fs.readFileSync(path.join(folder, file), 'utf8'));
const waiting = chosen.filter((file) => !isAlone(file));
const totals = { passed: 0, failed: 0, skipped: 0 };

async function runFile(file: string): Promise<void> {
  const script = path.join(folder, file);
  const source = fs.readFileSync(script, 'utf8');
  const isLeftOut =
    (isReference && /^\/\/ spindle-only/m.test(source)) ||
    (process.env.SANITIZED && /^\/\/ unsanitized/m.test(source));
  if (isLeftOut) {
    totals.skipped++;
    return;
  }
  const flags = /^\/\/ flags: (.*)/m.exec(source)?.[1]?.split(' ') ?? [];
  const child = spawn(runtime, [...flags, script], {
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  const endGroup = () => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // Nothing of it is left.
    }
  };
  const began = performance.now();
  const limit = setTimeout(endGroup, LIMIT_MS);
  process.on('exit', endGroup);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  child.on('exit', endGroup);
  const ending = await new Promise((resolve) => {
    child.on('close', (code, signal) => resolve(signal ?? code));
  });
  clearTimeout(limit);
  process.off('exit', endGroup);
  if (process.env.TIMES) console.log(`${Math.round(performance.now() - began)} ms ${file}`);

  const count = Number(/^(\d+) cases passed$/m.exec(output)?.[1] ?? 0);
  if (ending === 0 && count > 0) {
    totals.passed += count;
  } else {
    totals.failed++;
    console.log(`FAIL ${file} (ended with ${ending})\n${output.slice(-4000)}`);
  }
}

async function runWaiting(): Promise<void> {
  for (let file = waiting.shift(); file; file = waiting.shift()) await runFile(file);
}

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
await Promise.all(Array.from({ length: os.availableParallelism() }, runWaiting));
for (const file of chosen.filter(isAlone)) await runFile(file);
console.log(`${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);
process.exitCode = totals.failed > 0 || totals.passed === 0 ? 1 : 0;

// Seeded generator of event-loop ordering programs.
//
// A program prints the order in which its callbacks ran, then `end N`.
// That order does not depend on speed or load, because:
//   - every timer that fires has the same delay (0, 1 and none all mean 1 ms), and the
//     program spins past it, so a timer is always due at the next timers phase;
//   - an fs call starts only after a whole loop turn in which nothing ran and nothing
//     is waiting, and one at a time, so its completion races with nothing;
//   - a tick or fs callback throws only if it strands no tick or microtask, or if another
//     callback of the same phase is sure to follow: Node drains stranded work at its next
//     native callback, and one of its own may or may not come first;
//   - nothing is printed before exit, so stream writes queue no work of their own.
// Odd seeds throw and reject; even seeds do not.
'use strict';
const { seeded } = require('../../support/harness.cjs');

/** The source of one program. `form` is 'cjs' or 'esm'. */
function generate(seed, form) {
  const below = seeded(Math.imul(seed, 0x9e3779b1));
  const pick = (list) => list[below(list.length)];
  const indent = (lines) => lines.map((line) => `  ${line}`);

  const throws = seed % 2 === 1;
  const start = pick(['top', 'top', 'await', 'immediate', 'timer', 'fs']);
  const maxDepth = 3 + below(3);
  const immediates = [];
  const timers = [];
  let nextId = 0;

  const KINDS = Object.entries({
    tick: 5,
    then: 3,
    chain: 1,
    microtask: 3,
    async: 3,
    immediate: 5,
    timer: 4,
    fs: 2,
    clearImmediate: 2,
    clearTimeout: 2,
    longTimer: 1,
    pair: throws ? 1 : 0,
  }).flatMap(([kind, weight]) => Array(weight).fill(kind));

  // `budget` is the number of statements this block and its descendants may use.
  // `macro` says that the block is called by the loop, not from a tick or microtask.
  function block(budget, depth, macro) {
    if (budget < 1 || depth > maxDepth) return [];
    const count = Math.min(budget, depth === 0 ? 5 + below(3) : 2 + below(3));
    const lines = [];
    let left = budget - count;
    for (let i = count; i > 0; i--) {
      const share = i === 1 ? left : Math.min(left, below(Math.ceil((2 * left) / i) + 1));
      left -= share;
      lines.push(...statement(share, depth, macro));
    }
    return lines;
  }

  function failure(kind, name) {
    if (!throws || below(6) > 0) return [];
    if (kind === 'tick' || kind === 'fs') return [`if (jobs === 0) throw new Planned('${name}');`];
    if (kind === 'then' || kind === 'chain' || kind === 'async')
      return [`throw rejection('${name}');`];
    return [`throw new Planned('${name}');`];
  }

  function awaited() {
    return pick([
      'null',
      'Promise.resolve()',
      '{ then(resolve) { resolve(); } }',
      '(async () => Promise.resolve())()',
      'Promise.all([null, Promise.resolve()])',
      'new Promise((resolve) => process.nextTick(resolve))',
      'new Promise((resolve) => immediate(resolve))',
      'new Promise((resolve) => timer(resolve, 1))',
    ]);
  }

  function asyncBody(name, budget, depth) {
    const steps = 1 + below(3);
    const share = Math.floor(budget / (steps + 1));
    const lines = ['jobs++;', `log('${name}');`, ...block(share, depth + 1, false)];
    for (let step = 1; step <= steps; step++) {
      lines.push(
        `await ${awaited()};`,
        `log('${name}.${step}');`,
        ...block(share, depth + 1, false),
      );
    }
    return [...lines, 'jobs--;'];
  }

  function statement(budget, depth, macro) {
    let kind = pick(KINDS);
    // Node never returns if a tick clears the next immediate of a batch and then throws.
    if (kind === 'clearImmediate' && (!immediates.length || (throws && !macro))) kind = 'immediate';
    if (kind === 'clearTimeout' && !timers.length) kind = 'timer';
    const name = kind + ++nextId;
    const wrap = (open, close, isMacro) => [
      open,
      ...indent([`log('${name}');`, ...block(budget, depth + 1, isMacro), ...failure(kind, name)]),
      close,
    ];
    switch (kind) {
      case 'tick':
        return wrap('process.nextTick(job(() => {', '}));', false);
      case 'then':
        return wrap('Promise.resolve().then(job(() => {', '}));', false);
      case 'microtask':
        return wrap('queueMicrotask(job(() => {', '}));', false);
      case 'chain': {
        const head = pick([
          'Promise.resolve().then(() => Promise.resolve()).then(job(() => {',
          'Promise.reject(0).catch(() => {}).finally(job(() => {',
          'Promise.race([Promise.resolve()]).then(job(() => {',
        ]);
        return wrap(head, '}));', false);
      }
      case 'async':
        return [
          '(async () => {',
          ...indent([...asyncBody(name, budget, depth), ...failure(kind, name)]),
          '})();',
        ];
      case 'pair': {
        // A tick that throws between two callbacks of one phase, with work queued behind it.
        const schedule = pick(['immediate', 'timer']);
        return [
          `${schedule}(() => {`,
          ...indent([
            `log('${name}.first');`,
            `process.nextTick(job(() => { throw new Planned('${name}.tick'); }));`,
            ...block(budget, depth + 1, true),
          ]),
          '});',
          `${schedule}(() => log('${name}.second'));`,
        ];
      }
      case 'immediate':
        immediates.push(name);
        return wrap(`handles.${name} = immediate(() => {`, '});', true);
      case 'timer':
        timers.push(name);
        return wrap(`handles.${name} = timer(() => {`, pick(['}, 0);', '}, 1);', '});']), true);
      case 'fs': {
        const call = pick([
          'fs.stat(self, done)',
          'fs.readFile(self, done)',
          'fs.access(self, done)',
          "fs.open(self + '.missing', 'r', done)",
        ]);
        return wrap(`io((done) => ${call}, () => {`, '});', true);
      }
      case 'clearImmediate':
        return [
          `cancel(clearImmediate, handles.${pick(immediates.slice(-3))});`,
          ...block(budget, depth + 1, macro),
        ];
      case 'clearTimeout':
        return [
          `cancel(clearTimeout, handles.${pick(timers.slice(-3))});`,
          ...block(budget, depth + 1, macro),
        ];
      case 'longTimer':
        return [
          `handles.${name} = setTimeout(() => log('${name} fired after being cleared'), 3600000);`,
          `${pick(['process.nextTick', 'queueMicrotask', 'immediate'])}(() => clearTimeout(handles.${name}));`,
          ...block(budget, depth + 1, macro),
        ];
    }
  }

  const budget = 25 + below(45);
  let main;
  if (start === 'await') {
    const lines = asyncBody('main', budget, -1);
    main = form === 'esm' ? lines : ['(async () => {', ...indent(lines), '})();'];
  } else {
    const lines = ["log('main');", ...block(budget, 0, true), "log('main done');"];
    const open = {
      immediate: 'immediate(() => {',
      timer: 'timer(() => {',
      fs: 'io((done) => fs.stat(self, done), () => {',
    }[start];
    main = open ? [open, ...indent(lines), '});'] : lines;
  }

  const header =
    form === 'esm'
      ? `import fs from 'node:fs';
import process from 'node:process';
import { setImmediate, clearImmediate, setTimeout, clearTimeout } from 'node:timers';
const self = import.meta.filename;`
      : `'use strict';
const fs = require('node:fs');
const self = __filename;`;

  return `// seed=${seed} form=${form} start=${start} throws=${throws ? 'yes' : 'no'}
${header}

const order = [];
const handles = {};
const waiting = new Set();
const ioQueue = [];
let ioBusy = false;
let jobs = 0;
class Planned extends Error {}

function log(line) { order.push(line); }
function job(fn) { jobs++; return () => { jobs--; fn(); }; }
function rejection(name) { jobs++; return Object.assign(new Planned(name), { counted: true }); }
function outlastTimers() {
  const until = performance.now() + 2.5;
  while (performance.now() < until);
}
function timer(fn, ...delay) {
  const handle = setTimeout(() => { waiting.delete(handle); fn(); }, ...delay);
  waiting.add(handle);
  outlastTimers();
  return handle;
}
function immediate(fn) {
  const handle = setImmediate(() => { waiting.delete(handle); outlastTimers(); fn(); });
  waiting.add(handle);
  return handle;
}
function cancel(clear, handle) { waiting.delete(handle); clear(handle); }
function io(begin, fn) {
  ioQueue.push([begin, fn]);
  if (!ioBusy) { ioBusy = true; setImmediate(whenQuiet, -1); }
}
function whenQuiet(seen) {
  if (waiting.size) outlastTimers();
  if (waiting.size || seen !== order.length) { setImmediate(whenQuiet, waiting.size ? -1 : order.length); return; }
  const [begin, fn] = ioQueue.shift();
  begin(() => {
    ioBusy = ioQueue.length > 0;
    if (ioBusy) setImmediate(whenQuiet, -1);
    fn();
  });
}
process.on('uncaughtException', (error, origin) => {
  if (error?.counted) jobs--;
  if (error instanceof Planned) return log('caught ' + error.message + ' ' + origin);
  log('unplanned ' + error);
  process.exit(70);
});
process.on('exit', () => console.log(order.join('\\n') + '\\nend ' + order.length));

${main.join('\n')}
`;
}

module.exports = { generate };

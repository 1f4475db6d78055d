// Calls every member of some objects with bad arguments. It only has to survive.
'use strict';
const fs = require('node:fs');
const { seeded } = require('../../support/harness.cjs');
const { MAKERS, NAMES } = require('./values.cjs');

const { setImmediate } = globalThis;
const { writeSync } = fs;
const LANGUAGE = [Object, Function, Uint8Array].map(({ prototype }) => prototype);
// No argument is this number, so no call can close it.
const JOURNAL = 3;
const ignore = () => {};

/** `[name, kind, function]` for each method, getter and setter. */
function* membersOf(object) {
  for (
    let at = object;
    at && !LANGUAGE.includes(at) && at !== Uint8Array;
    at = Object.getPrototypeOf(at)
  ) {
    for (const key of Reflect.ownKeys(at)) {
      const { value, get, set } = Object.getOwnPropertyDescriptor(at, key);
      // A module's accessors are lazy exports, and its setters would replace them.
      const parts = at === object ? { value: attempt(() => object[key]) } : { value, get, set };
      for (const [kind, action] of Object.entries(parts)) {
        if (typeof action === 'function') yield [String(key), kind, action];
      }
    }
  }
}

function attempt(action) {
  try {
    return action();
  } catch (error) {
    return error;
  }
}

/** One call's receiver and memory, which its arguments may spoil while it runs. */
class Call {
  #memory = [];
  #isSpoiled = false;

  constructor(seed) {
    this.below = seeded(Math.imul(seed, 0x9e3779b1));
  }

  track(buffer) {
    this.#memory.push(buffer);
    return buffer;
  }

  sabotage() {
    if (this.#isSpoiled) return;
    this.#isSpoiled = true;
    for (const buffer of this.#memory) {
      attempt(() => (buffer.resizable ? buffer.resize(0) : buffer.transfer(0)));
    }
    if (this.isModule) return;
    for (const name of ['close', 'destroy', 'digest', 'final', 'releaseBuffer']) {
      attempt(() => this.receiver[name]?.());
    }
  }
}

/** Gives a word for how far the call got. */
async function callOnce(make, action, names, seed) {
  const call = new Call(seed);
  call.receiver = await make(call);
  call.isModule = call.receiver === make.first;
  const args = names.map((name) => MAKERS[name](call));
  const mode = call.below(10);
  if (mode === 0) call.sabotage();
  const receiver = mode === 1 ? MAKERS[NAMES[call.below(NAMES.length)]](call) : call.receiver;
  let outcome = 'returned';
  try {
    const isNew = action.prototype && /^[A-Z]/.test(action.name) && mode !== 2;
    const result = isNew ? Reflect.construct(action, args) : Reflect.apply(action, receiver, args);
    if (result instanceof Promise) result.catch(ignore);
    else if (!isNew && result !== receiver) attempt(() => result.unref());
  } catch (error) {
    outcome = String(attempt(() => error.message.replace(/Received.*|\d+/gs, '').slice(0, 50)));
  }
  call.sabotage();
  return outcome;
}

/** Arguments that got a new answer are varied further, which leads past the first checks. */
async function exercise(label, make, action, { seed, rounds }) {
  const below = seeded(
    [...label].reduce((sum, letter) => Math.imul(sum, 31) + letter.charCodeAt(0), seed),
  );
  const promising = new Map([['', []]]);
  for (let round = 0; round < rounds; round++) {
    const known = [...promising.values()];
    const names = [...known[Math.max(below(known.length), below(known.length))]];
    if (round > 0) names[below(Math.min(names.length + 1, 6))] = NAMES[below(NAMES.length)];
    if (below(6) === 0) names.push('callback');
    const callSeed = below(2 ** 30);
    writeSync(JOURNAL, `${label}(${JSON.stringify(names)}) ${callSeed}\n`);
    const outcome = await callOnce(make, action, names, callSeed);
    const key = `${outcome} ${outcome === 'returned' ? `${names.length} ${below(3)}` : ''}`;
    if (!promising.has(key)) promising.set(key, names);
    if (round % 16 === 15) await new Promise(setImmediate);
  }
}

/** Notes each call before it is made, and `survived` at the end. Files go in the current folder. */
async function callAll(subjects, isSpared, options) {
  const { exit } = process;
  process
    .on('uncaughtException', ignore)
    .on('unhandledRejection', ignore)
    .removeAllListeners('warning');
  const tried = new Set();
  for (const [subject, make] of Object.entries(subjects)) {
    make.first = await make(new Call(0));
    for (const [member, kind, action] of [...membersOf(make.first)]) {
      const isInherited = tried.has(action) && !/^(write|end|destroy|close|push|read)/.test(member);
      tried.add(action);
      if (isInherited || isSpared(subject, member)) continue;
      await exercise(`${subject}.${member}:${kind}`, make, action, options);
    }
  }
  writeSync(JOURNAL, 'survived\n');
  exit(0);
}

module.exports = { callAll };

// `readable.pipe` and `unpipe`.
import type { EventEmitter } from '#events/emitter';
import { nextTick } from '#internal/ticks';
import type { AnyStream } from './kinds';
import { failStream } from './lifecycle';
import { listenFirst } from './links';
import type { Readable } from './readable';
import { END_EMITTED, FLOWING, MULTI_AWAIT_DRAIN, type ReadableState } from './readable_state';

/** Lets one of several pipes to the same target claim an 'unpipe' event. */
interface UnpipeClaim {
  hasUnpiped: boolean;
}

function awaitDrain(state: ReadableState, target: EventEmitter): void {
  if (state.flags & MULTI_AWAIT_DRAIN && state.pipes.length > 1) {
    (state.awaitDrainWriters as Set<EventEmitter>).add(target);
  } else {
    state.flags &= ~MULTI_AWAIT_DRAIN;
    state.awaitDrainWriters = target;
  }
}

/** The source flows again once the last full target has drained. */
function noteDrained(source: Readable, state: ReadableState, target: EventEmitter): void {
  let waiting = state.awaitDrainWriters;
  if (waiting === target) waiting = state.awaitDrainWriters = null;
  else if (waiting instanceof Set && waiting.delete(target) && waiting.size === 0) waiting = null;
  const isClear = waiting === null || (waiting instanceof Set && waiting.size === 0);
  if (isClear && source.listenerCount('data') > 0) source.resume();
}

function isStandardOutput(target: AnyStream): boolean {
  // The first test keeps the standard streams from being opened just to be compared.
  return target._isStdio === true && [process.stdout, process.stderr].includes(target as never);
}

export function pipe<T>(this: Readable, destination: T, options?: { end?: boolean }): T {
  const target = destination as AnyStream;
  const state = this._readableState;
  if (state.pipes.length === 1 && (state.flags & MULTI_AWAIT_DRAIN) === 0) {
    const waiting = state.awaitDrainWriters as EventEmitter | null;
    state.flags |= MULTI_AWAIT_DRAIN;
    state.awaitDrainWriters = new Set(waiting ? [waiting] : []);
  }
  state.pipes.push(target);
  let isLinked = true;
  let listensForDrain = false;

  const detach = () => this.unpipe(target);
  const onEnd = options?.end === false || isStandardOutput(target) ? detach : () => target.end();
  const onDrain = () => noteDrained(this, state, target);
  const holdBack = () => {
    if (!isLinked) return;
    if (state.pipes.includes(target)) awaitDrain(state, target);
    this.pause();
    if (!listensForDrain) target.on('drain', onDrain);
    listensForDrain = true;
  };
  const onData = (chunk: unknown) => {
    try {
      if (target.write(chunk) === false) holdBack();
    } catch (error) {
      target.destroy(error);
    }
  };
  const onError = (error: unknown) => {
    detach();
    target.removeListener('error', onError);
    if (target.listenerCount('error') > 0) return;
    const targetState = target._writableState || target._readableState;
    if (targetState?.errorEmitted === false && 'flags' in targetState) failStream(target, error);
    else target.emit('error', error);
  };
  const onDone = () => {
    target.removeListener('close', onDone);
    target.removeListener('finish', onDone);
    detach();
  };
  const onUnpipe = (source: unknown, claim?: UnpipeClaim) => {
    if (source !== this || claim?.hasUnpiped !== false) return;
    claim.hasUnpiped = true;
    isLinked = false;
    target.removeListener('close', onDone);
    target.removeListener('finish', onDone);
    if (listensForDrain) target.removeListener('drain', onDrain);
    target.removeListener('error', onError);
    target.removeListener('unpipe', onUnpipe);
    this.removeListener('end', onEnd);
    this.removeListener('data', onData);
    // The other targets must not wait for a 'drain' that nobody listens for.
    if (listensForDrain && state.awaitDrainWriters) onDrain();
  };

  if (state.flags & END_EMITTED) nextTick(onEnd);
  else this.once('end', onEnd);
  target.on('unpipe', onUnpipe);
  this.on('data', onData);
  listenFirst(target, 'error', onError);
  target.once('close', onDone);
  target.once('finish', onDone);
  target.emit('pipe', this);
  if (target.writableNeedDrain === true) holdBack();
  else if ((state.flags & FLOWING) === 0) this.resume();
  return destination;
}

export function unpipe<T extends Readable>(this: T, destination?: unknown): T {
  const { pipes } = this._readableState;
  const index = destination ? pipes.indexOf(destination as EventEmitter) : 0;
  if (index < 0 || pipes.length === 0) return this;
  const removed = pipes.splice(index, destination ? 1 : pipes.length);
  if (pipes.length === 0) this.pause();
  for (const target of removed) target.emit('unpipe', this, { hasUnpiped: false });
  return this;
}

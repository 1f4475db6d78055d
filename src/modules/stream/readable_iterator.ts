import { checkObject } from '#internal/arguments';
import { combineErrors } from './errors';
import { finished } from './finished';
import { Gate } from './gate';
import type { AnyStream } from './kinds';
import { destroyStream } from './lifecycle';
import { Readable } from './readable';

async function* chunksOf(stream: Readable, destroyOnReturn: boolean): AsyncGenerator<unknown> {
  const news = new Gate();
  // Undefined while the stream is open, and null after a clean end.
  let outcome: unknown;
  stream.on('readable', news.open);
  const stopWatching = finished(stream, { writable: false }, (error: unknown) => {
    outcome = error ? combineErrors(outcome, error) : null;
    news.open();
  });
  try {
    for (;;) {
      const chunk = stream.destroyed ? null : stream.read();
      if (chunk !== null) yield chunk;
      else if (outcome) throw outcome;
      else if (outcome === null) return;
      else await news.wait();
    }
  } catch (error) {
    outcome = combineErrors(outcome, error);
    throw outcome;
  } finally {
    const mayDestroy = outcome === undefined || stream._readableState.autoDestroy;
    const isHalfOpen =
      outcome === null && (stream as AnyStream).writable && (stream as AnyStream).allowHalfOpen;
    if ((outcome || destroyOnReturn) && mayDestroy && !isHalfOpen) {
      destroyStream(stream as AnyStream, null);
    } else {
      stream.off('readable', news.open);
      stopWatching();
    }
  }
}

export function iterate(
  source: Readable,
  options?: { destroyOnReturn?: boolean },
): AsyncGenerator<unknown> {
  if (options !== undefined) checkObject(options, 'options');
  const stream =
    typeof source.read === 'function' ? source : Readable.wrap(source, { objectMode: true });
  return Object.assign(chunksOf(stream, options?.destroyOnReturn !== false), { stream });
}

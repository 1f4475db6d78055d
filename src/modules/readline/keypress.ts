import { decodeKeys } from '#binding/keys';
import type { EventEmitter } from '#events/emitter';
import { StringDecoder } from '#string_decoder/index';
import { clearTimeout, setTimeout, type Timeout } from '#timers/index';

export interface Key {
  sequence?: string;
  name?: string;
  ctrl?: boolean;
  meta?: boolean;
  shift?: boolean;
  code?: string;
}

interface KeyConsumer {
  escapeCodeTimeout?: number;
  /** False for all but the last key of a paste, in which a tab is only a tab. */
  isCompletionEnabled?: boolean;
  _sawKeyPress?: boolean;
}

/** GNU readline's `keyseq-timeout`. */
export const ESCAPE_CODE_TIMEOUT = 500;
const ESCAPE = '\x1b';
const decoded = new WeakSet<object>();

export function emitKeypressEvents(stream: EventEmitter, consumer: KeyConsumer = {}): void {
  if (decoded.has(stream)) return;
  decoded.add(stream);
  const decoder = new StringDecoder('utf8');
  let unfinished = '';
  let timer: Timeout | undefined;

  function emitKeys(text: string, isFinal: boolean): void {
    const [keys, rest] = decodeKeys(unfinished + text, isFinal);
    unfinished = rest;
    // Only time tells the Escape key from the start of a sequence.
    if (rest.endsWith(ESCAPE))
      timer = setTimeout(
        () => emitKeys('', true),
        consumer.escapeCodeTimeout ?? ESCAPE_CODE_TIMEOUT,
      );
    consumer._sawKeyPress = keys.length === 1 && keys[0].sequence === text;
    for (const [index, key] of keys.entries()) {
      consumer.isCompletionEnabled = index === keys.length - 1;

      stream.emit('keypress', key.sequence[0] === ESCAPE ? undefined : key.sequence, {
        name: undefined,
        ...key,
      });
    }
  }
  function onData(chunk: Uint8Array | string): void {
    if (stream.listenerCount('keypress') === 0) {
      stream.removeListener('data', onData);
      stream.on('newListener', onNewListener);
      return;
    }
    const text = decoder.write(chunk);
    if (text === '') return;
    clearTimeout(timer);
    emitKeys(text, false);
  }
  function onNewListener(name: unknown): void {
    if (name !== 'keypress') return;
    stream.on('data', onData);
    stream.removeListener('newListener', onNewListener);
  }

  if (stream.listenerCount('keypress') > 0) stream.on('data', onData);
  else stream.on('newListener', onNewListener);
}

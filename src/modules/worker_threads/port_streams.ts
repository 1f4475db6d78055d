// A standard stream carried over a worker's control port, with back-pressure.
import { Buffer } from '#buffer/index';
import { Readable } from '#stream/readable';
import { Writable } from '#stream/writable';
import type { MessagePort } from './port';
import type { Control, Output } from './protocol';

type Name = Output | 'stdin';

/** The streams of each port that need to hear from the other side, and so keep the loop alive. */
const waiting = new WeakMap<MessagePort, Set<Name>>();

function holder(port: MessagePort, name: Name, holdsLoop: boolean): (waits: boolean) => void {
  const names = waiting.getOrInsert(port, new Set());
  return (waits) => {
    if (waits && holdsLoop) names.add(name);
    else names.delete(name);
    if (names.size > 0) port.ref();
    else port.unref();
  };
}

export function readFromPort(port: MessagePort, name: Name, holdsLoop: boolean): Readable {
  const setWaiting = holder(port, name, holdsLoop);
  const stream = new Readable({
    read() {
      setWaiting(true);
      port.postMessage({ type: 'wanted', stream: name } satisfies Control);
    },
  });
  port.on('message', (message: Control) => {
    if (message.type !== 'data' || message.stream !== name) return;
    const { data } = message;
    if (data === null) setWaiting(false);
    stream.push(data && Buffer.from(data.buffer, data.byteOffset, data.byteLength));
  });
  setWaiting(false);
  return stream;
}

export function writeToPort(port: MessagePort, name: Name, holdsLoop: boolean): Writable {
  const setWaiting = holder(port, name, holdsLoop);
  let onWanted: (() => void) | undefined;
  let unconfirmed = 0;
  const send = (data: Uint8Array | null) =>
    port.postMessage({ type: 'data', stream: name, data } satisfies Control);
  const resume = () => {
    const callback = onWanted;
    onWanted = undefined;
    unconfirmed = 0;
    setWaiting(false);
    callback?.();
  };
  port.on('message', (message: Control) => {
    if (message.type === 'wanted' && message.stream === name) resume();
  });
  setWaiting(false);
  // Nobody will ask again, so whatever is buffered goes now.
  if (name !== 'stdin') process.on('exit', resume);

  const stream = new Writable({
    writev(chunks: Array<{ chunk: Uint8Array }>, callback: () => void) {
      for (const { chunk } of chunks) send(new Uint8Array(chunk));
      // Output is sent at once for as long as little is outstanding, so a busy worker is heard.
      unconfirmed += chunks.reduce((sum, { chunk }) => sum + chunk.length, 0);
      if (process._exiting || unconfirmed < stream.writableHighWaterMark) return callback();
      setWaiting(true);
      onWanted = callback;
    },
    final(callback: () => void) {
      send(null);
      callback();
    },
  });
  return stream;
}

// Moving a web stream to another thread: it stays here, piped through a pair of message ports.
import { cloneError, type HostDescription } from '#internal/cloning';
import { MessageChannel, type MessagePort } from '#worker_threads/port';
import type { ReadableStreamDefaultController } from './controllers';
import { ADOPT } from './faces';
import { ReadableStream } from './readable';
import { type Pair, TransformStream } from './transform';
import { WritableStream } from './writable';

type Message = [kind: 'chunk' | 'pull' | 'close' | 'error', value?: unknown];

function post(port: MessagePort, ...message: Message): void {
  try {
    port.postMessage(message);
  } catch (error) {
    port.postMessage(['error', error]);
    throw error;
  } finally {
    if (message[0] === 'close' || message[0] === 'error') port.close();
  }
}

/** A port holds the loop only while its side is waiting for the other. */
function listen(port: MessagePort, onMessage: (...message: Message) => void): void {
  port.on('message', (message: Message) => {
    port.unref();
    onMessage(...message);
  });
  port.unref();
}

export function readableOver(port: MessagePort, holdsLoop = true): ReadableStream {
  const source = {
    start(controller: ReadableStreamDefaultController) {
      listen(port, (kind, value) => {
        if (kind === 'chunk') controller.enqueue(value);
        else if (kind === 'close') controller.close();
        else controller.error(value);
      });
    },
    pull() {
      if (holdsLoop) port.ref();
      post(port, 'pull');
    },
    cancel: (reason: unknown) => post(port, 'error', reason),
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}

export function writableOver(port: MessagePort, holdsLoop = true): WritableStream {
  let wanted = Promise.withResolvers<void>();
  return new WritableStream({
    start(controller) {
      listen(port, (kind, value) => {
        if (kind === 'error') controller.error(value);
        wanted.resolve();
      });
    },
    async write(chunk) {
      if (holdsLoop) port.ref();
      await wanted.promise;
      port.unref();
      wanted = Promise.withResolvers();
      post(port, 'chunk', chunk);
    },
    close: () => post(port, 'close'),
    abort: (reason) => post(port, 'error', reason),
  });
}

export const pairOf = (pair: Pair): object => new TransformStream(ADOPT, pair);

export function send(stream: object): HostDescription {
  const unit = '#web_streams/transfer';
  if (stream instanceof TransformStream) {
    const { readable, writable } = stream;
    return {
      unit,
      reviver: 'pairOf',
      data: { readable, writable },
      transferList: [readable, writable],
    };
  }
  if ((stream as ReadableStream).locked)
    throw cloneError(`Cannot transfer a locked ${stream.constructor.name}`);
  const { port1, port2 } = new MessageChannel();
  const isSource = stream instanceof ReadableStream;
  const piping = isSource
    ? stream.pipeTo(writableOver(port1, false))
    : readableOver(port1, false).pipeTo(stream as WritableStream);
  piping.catch(() => {});
  return {
    unit,
    reviver: isSource ? 'readableOver' : 'writableOver',
    data: port2,
    transferList: [port2],
  };
}

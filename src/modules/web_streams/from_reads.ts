import { kIsReadable } from '#stream/kinds';
import type { ReadableByteStreamController } from './controllers';
import { ReadableStream } from './readable';

/**
 * A byte stream filled by `readInto`, which gives 0 at the end. `release` is called at that end, or
 * when the stream is cancelled. `end` closes the stream early.
 */
export function byteStreamOf(
  readInto: (view: Uint8Array) => Promise<number>,
  release: () => Promise<void> | undefined,
): { stream: ReadableStream; end(): void } {
  let isReading = false;
  let isOver = false;
  let close: () => void;
  const stream = new ReadableStream<ReadableByteStreamController>({
    type: 'bytes',
    autoAllocateChunkSize: 16384,
    start(controller) {
      close = () => {
        if (!Reflect.get(stream, kIsReadable)) return;
        controller.close();
        controller.byobRequest?.respond(0);
      };
    },
    async pull(controller) {
      const view = controller.byobRequest?.view;
      if (!view) return;
      isReading = true;
      const count = await readInto(new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
      if (count === 0) await release();
      else controller.byobRequest?.respond(count);
      isReading = false;
      if (count === 0 || isOver) close();
    },
    cancel: release,
  });
  const end = () => {
    isOver = true;
    if (!isReading) close();
  };
  return { stream, end };
}

import { ReadableStream, type Source } from './web_core';

/** A byte stream filled by `readInto`, which gives 0 at the end. */
export function byteStreamOf(
  readInto: (view: Uint8Array) => Promise<number>,
  cancel?: () => Promise<void> | undefined,
  chunkSize = 16384,
): Source<Uint8Array> {
  return new ReadableStream({
    type: 'bytes',
    autoAllocateChunkSize: chunkSize,
    async pull(controller) {
      const view = controller.byobRequest?.view;
      if (!view) return;
      const count = await readInto(new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
      if (count === 0) controller.close();
      controller.byobRequest?.respond(count);
    },
    cancel,
  });
}

// Web streams, in chunks a second unless a row makes whole streams.
'use strict';
const { measure } = require('../measure.cjs');

function source(count, makeChunk = () => 7, type = undefined) {
  let left = count;
  const pull = (controller) => (left-- > 0 ? controller.enqueue(makeChunk()) : controller.close());
  return new ReadableStream({ pull, type });
}

function keep(chunk) {
  globalThis.kept = chunk;
}

async function iterate(stream) {
  for await (const chunk of stream) keep(chunk);
}

const kilobyte = () => new Uint8Array(1024).fill(97);

measure('web stream: for await', (count) => iterate(source(count)));
measure('web stream: pipeTo', (count) => source(count).pipeTo(new WritableStream({ write: keep })));
measure('web stream: through a TransformStream', (count) => {
  const transform = (chunk, controller) => controller.enqueue(chunk + 1);
  return iterate(source(count).pipeThrough(new TransformStream({ transform })));
});
measure('web stream: tee', (count) => Promise.all(source(count).tee().map(iterate)));
measure('web stream: 1 KiB of bytes, decoded', (count) =>
  iterate(source(count, kilobyte, 'bytes').pipeThrough(new TextDecoderStream())),
);
measure('web stream: make a Response and read it', async (count) => {
  for (let index = 0; index < count; index++) keep(await new Response('Hello').text());
});

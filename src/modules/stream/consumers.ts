import { Buffer } from '#buffer/index';
import { asBuffer } from '#buffer/raw';

type Source = AsyncIterable<unknown>;

/** The bytes that a Blob would make of this part. */
async function bytesOfPart(part: unknown): Promise<Uint8Array> {
  if (typeof part !== 'object') return Buffer.from(String(part));
  return new (require('#blob/index').Blob)([part]).bytes();
}

async function bytes(source: Source): Promise<Uint8Array> {
  const parts: Uint8Array[] = [];
  for await (const part of source) {
    parts.push(ArrayBuffer.isView(part) ? asBuffer(part) : await bytesOfPart(part));
  }
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

const arrayBuffer = async (source: Source): Promise<ArrayBufferLike> =>
  (await bytes(source)).buffer;
const buffer = async (source: Source): Promise<Uint8Array> => asBuffer(await bytes(source));
const blob = async (source: Source): Promise<unknown> =>
  new (require('#blob/index').Blob)([await bytes(source)]);

async function text(source: Source): Promise<string> {
  const decoder = new (require('#text_codec/index').TextDecoder)();
  let whole = '';
  for await (const part of source) {
    whole += typeof part === 'string' ? part : decoder.decode(part as Uint8Array, { stream: true });
  }
  return whole + decoder.decode();
}

const json = async (source: Source): Promise<unknown> => JSON.parse(await text(source));

export default { arrayBuffer, blob, buffer, bytes, text, json };

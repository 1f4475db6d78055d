// node:string_decoder.
import * as binding from '#binding/string_decoder';
import { allocate } from '#buffer/allocate';
import { type Encoding, knownEncodingId, normalizeEncoding } from '#buffer/encodings';
import type { Buffer } from '#buffer/index';
import { readText } from '#buffer/text';
import { checkView } from '#internal/arguments';
import { invalidThis } from '#internal/errors';

const { stateSize, countAt, missingAt } = binding;
const STATE = Symbol('state');
const ENCODING = Symbol('encoding');

export interface StringDecoder {
  encoding: Encoding | undefined;
  [STATE]: Buffer;
  [ENCODING]: number;
  write(chunk: string | ArrayBufferView): string;
  end(chunk?: string | ArrayBufferView): string;
}

// Not a class: iconv-lite calls it on an object of its own.
export const StringDecoder = function StringDecoder(this: StringDecoder, encoding?: string) {
  const id = knownEncodingId(encoding);
  this.encoding = normalizeEncoding(encoding);
  this[ENCODING] = id;
  this[STATE] = allocate(stateSize);
  for (let at = 0; at < stateSize; at++) this[STATE][at] = 0;
} as unknown as { new (encoding?: string | null): StringDecoder; prototype: StringDecoder };

const methods: ThisType<StringDecoder> = {
  write(chunk: unknown): string {
    if (typeof chunk === 'string') return chunk;
    checkView(chunk, 'buf');
    if (!this?.[STATE]) throw invalidThis('StringDecoder');
    return binding.decode(this[STATE], chunk, this[ENCODING]);
  },
  end(chunk?: string): string {
    const text = chunk === undefined ? '' : this.write(chunk);
    const state = this[STATE];
    const count = state[countAt];
    state[countAt] = state[missingAt] = 0;
    return count > 0 ? text + readText(state, 0, count, this[ENCODING]) : text;
  },
  text(chunk: Buffer, offset: number): string {
    this[STATE].fill(0);
    return this.write(chunk.subarray(offset));
  },
  get lastChar() {
    return this[STATE].subarray(0, countAt);
  },
  get lastNeed() {
    return this[STATE][missingAt];
  },
  get lastTotal() {
    return this[STATE][countAt] + this[STATE][missingAt];
  },
};
Object.defineProperties(StringDecoder.prototype, Object.getOwnPropertyDescriptors(methods));

export default { StringDecoder };

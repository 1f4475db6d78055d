import type { Buffer } from './types';

/** Makes Buffers without checks. Its prototype is `Buffer.prototype`, which index.ts fills. */
export const RawBuffer = class extends Uint8Array {
  constructor(source: ArrayBuffer, offset?: number, length?: number) {
    super(source, offset, length);
  }
} as unknown as {
  new (
    source?: number | ArrayLike<number> | ArrayBufferLike,
    offset?: number,
    length?: number,
  ): Buffer;
  prototype: Buffer;
};

export function bufferOver(memory: ArrayBuffer): Buffer {
  return new RawBuffer(memory);
}

/** A Buffer on the same memory. */
export function asBuffer(view: ArrayBufferView): Buffer {
  return new RawBuffer(view.buffer, view.byteOffset, view.byteLength);
}

const getterOf = <T>(key: PropertyKey) =>
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), key)?.get as (
    this: unknown,
  ) => T;
export const typeNameOf = getterOf<string | undefined>(Symbol.toStringTag);
/** The true size of a typed array, whatever properties a script has put on it. */
export const byteLengthOf = getterOf<number>('byteLength');

export const isTypedArray = (value: unknown): value is Uint8Array =>
  typeNameOf.call(value) !== undefined;
export const isUint8Array = (value: unknown): value is Uint8Array =>
  typeNameOf.call(value) === 'Uint8Array';

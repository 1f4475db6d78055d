// What is written to a socket, on its way to the native side.
import { encodingId, LATIN1, UTF8 } from '#buffer/encodings';
import { Buffer } from '#buffer/index';

export type Chunk = string | Uint8Array;
export type Encoding = string | null | undefined;

/** Undefined for bytes. */
export const idOf = (chunk: Chunk, encoding: Encoding): number | undefined =>
  typeof chunk === 'string' ? encodingId(encoding) : undefined;

/** As bytes, or in one of the two encodings that the native side writes by itself. */
export const sendable = (chunk: Chunk, id: number | undefined, encoding: Encoding): Chunk =>
  typeof chunk === 'string' && id !== UTF8 && id !== LATIN1
    ? Buffer.from(chunk, encoding as string)
    : chunk;

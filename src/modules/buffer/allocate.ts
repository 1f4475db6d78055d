// Where a Buffer's memory comes from. Small ones are cut from a shared slab, since an ArrayBuffer
// of their own would cost ten times as much.
import * as binding from '#binding/buffer';
import { flag } from '#internal/options';
import { markAsUntransferable } from '#internal/untransferable';
import { UTF8 } from './encodings';
import { RawBuffer } from './raw';
import { LONG, SHORT, writeText } from './text';
import type { Buffer } from './types';

/** index.ts makes `Buffer` the owner, since a script may change `Buffer.poolSize`. */
export const settings = { owner: { poolSize: 65536 } };

/** V8 keeps a typed array up to this size on its own heap. */
const ON_HEAP_LIMIT = 64;

let slab = new ArrayBuffer(0);
let slabBytes = new Uint8Array(slab);
let used = 0;
let capacity = 0;

const allocateMemory = (size: number): ArrayBuffer =>
  flag('--zero-fill-buffers') ? new ArrayBuffer(size) : binding.allocateUninitialized(size);

export function allocateUnshared(size: number): Buffer {
  return new RawBuffer(size <= ON_HEAP_LIMIT ? size : allocateMemory(size));
}

export function allocateAligned(size: number, alignment: number): Buffer {
  const memory = allocateMemory(size + alignment - 1);
  return new RawBuffer(memory, binding.distanceToAlignment(memory, alignment), size);
}

function renewSlab(): void {
  capacity = settings.owner.poolSize >>> 0;
  slab = allocateMemory(capacity);
  slabBytes = new Uint8Array(slab);
  used = 0;
  binding.adoptSlab(slab);
  markAsUntransferable(slab);
}

function cut(size: number): Buffer {
  const buffer = new RawBuffer(slab, used, size);
  used = (used + size + 7) & ~7;
  return buffer;
}

const fitsSlab = (size: number): boolean => size < settings.owner.poolSize >>> 1;

/** The contents are not initialised. */
export function allocate(size: number): Buffer {
  if (!(size > 0)) return new RawBuffer();
  if (!fitsSlab(size)) return allocateUnshared(size);
  if (size > capacity - used) renewSlab();
  return cut(size);
}

export function fromString(text: string, encoding: number): Buffer {
  if (text === '') return new RawBuffer();
  // Room for the worst case saves measuring the text.
  let room = text.length * 3;
  if (room > capacity - used || !fitsSlab(room)) {
    room = binding.byteLength(text, encoding);
    if (!fitsSlab(room)) {
      const buffer = allocateUnshared(room);
      const written = writeText(buffer, text, 0, room, encoding);
      return written === room || encoding === UTF8
        ? buffer
        : new RawBuffer(buffer.buffer, 0, written);
    }
    if (room >= capacity - used) renewSlab();
  }
  if (text.length > SHORT && text.length < LONG)
    return cut(binding.writeToSlab(text, used, encoding));
  return cut(writeText(slabBytes, text, used, used + room, encoding));
}

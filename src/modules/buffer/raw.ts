/** The class behind `Buffer`, which C++ needs in order to hand bytes over. */
export class RawBuffer extends Uint8Array {}

export function bufferOver(memory: ArrayBuffer): RawBuffer {
  return new RawBuffer(memory);
}

export const poolThread = { isPoolThread: false };

/** A task's value or result that is to be transferred, not copied. */
export class Movable {
  readonly value: unknown;
  readonly transferable: unknown;

  constructor(value: unknown) {
    this.value = value;
    this.transferable = ArrayBuffer.isView(value) ? value.buffer : value;
  }
}

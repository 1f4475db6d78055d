// A descriptor inside a message to another thread. It is closed if the message is never received.
import { parcelDescriptor } from '#binding/net';

/** Takes over `fd`. */
export const packDescriptor = (fd: number): unknown => parcelDescriptor(fd);

/** The caller then owns the descriptor. */
export const unpackDescriptor = (parcel: unknown): number =>
  Atomics.exchange(new Int32Array(parcel as SharedArrayBuffer), 0, -1);

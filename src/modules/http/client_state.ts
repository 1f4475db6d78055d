import type { AsyncFrame } from '#internal/async_frame';

/** What a request keeps to itself and its exchange. */
export const kClient: unique symbol = Symbol('kClient');

export interface ClientState {
  path: string;
  /** The host, with the port unless that is the usual one. */
  authority: string;
  /** The async context in which it was made, and in which its response arrives. */
  frame: AsyncFrame;
  /** `nextTick`, as the async hooks see it called by the request. */
  schedule: AnyFunction;
  /** What it was destroyed with. */
  failure: Error | undefined;
  /** It has given its socket back. */
  isReleased: boolean;
  startedAt: number | undefined;
}

// What the realm reads, without a call, to learn whether JavaScript has work queued. The fields are
// those of `Realm::Schedule`.
export const HAS_TICKS = 0;
export const IMMEDIATES = 1;
export const HELD_IMMEDIATES = 2;
export const BATCH_UNFINISHED = 3;

export const schedule = new Int32Array(new ArrayBuffer(16));

export function sharedState(): ArrayBuffer {
  return schedule.buffer;
}

// How other modules publish performance entries, without loading perf_hooks unless it listens.
import { millisecondsSinceStart } from '#binding/process';

type Sink = (
  type: string,
  name: string,
  startTime: number,
  duration: number,
  detail: unknown,
) => void;

/** How many observers there are of each type, and where entries go. */
export const audience: { counts: Record<string, number | undefined>; sink?: Sink } = { counts: {} };

export const now = (): number => millisecondsSinceStart();
export const isObserved = (type: string): boolean => (audience.counts[type] ?? 0) > 0;

/** The entry lasts from `startTime` until now. */
export function publishEntry(type: string, name: string, startTime: number, detail: unknown): void {
  if (isObserved(type)) audience.sink?.(type, name, startTime, now() - startTime, detail);
}

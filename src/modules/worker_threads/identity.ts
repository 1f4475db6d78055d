import { isMain } from '#binding/realm';
import type { MessagePort } from './port';

/** Who this thread is. A worker fills it in before any of its program runs. */
export const identity = {
  isMainThread: isMain(),
  isInternalThread: false,
  threadId: 0,
  threadName: '',
  parentPort: null as MessagePort | null,
  workerData: null as unknown,
  resourceLimits: {} as object,
};

export const environmentData = new Map<unknown, unknown>();

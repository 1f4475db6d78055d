// `performance.nodeTiming`: when this thread reached each stage of its life.
import { engineStart, loopTimes } from '#binding/performance';
import { milestones } from '#process/launch';
import { now } from './entries';
import { MAKING, PerformanceEntry } from './entry';

class PerformanceNodeTiming extends PerformanceEntry {
  override toJSON(): object {
    return { ...this };
  }
}

const fields = {
  name: 'node',
  entryType: 'node',
  startTime: 0,
  get duration() {
    return now();
  },
  nodeStart: 0,
  v8Start: engineStart(),
  bootstrapComplete: milestones.bootstrapComplete,
  environment: milestones.environment,
  get loopStart() {
    return loopTimes()[0];
  },
  get loopExit() {
    return process._exiting ? now() : -1;
  },
  get idleTime() {
    return loopTimes()[1];
  },
};

export const nodeTiming = Object.defineProperties(
  new PerformanceNodeTiming(MAKING, fields),
  Object.getOwnPropertyDescriptors(fields),
);

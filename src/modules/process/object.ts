import { EventEmitter } from '#events/emitter';
import { nextTick } from '#internal/ticks';
export const process = Object.assign(new EventEmitter(), { nextTick });
export type Process = typeof process;

// Escape sequences that move a terminal's cursor and clear its screen.
import { checkFunction } from '#internal/arguments';
import { invalidArgValue, typeError } from '#internal/errors';
import { nextTick } from '#internal/ticks';

export interface Output {
  write(text: string, callback?: unknown): boolean;
}
type Target = Output | null | undefined;

const CSI = '\x1b[';
export const CLEAR_SCREEN_DOWN = `${CSI}0J`;

export const cursorToCode = (x: number, y?: unknown): string =>
  typeof y === 'number' ? `${CSI}${y + 1};${x + 1}H` : `${CSI}${x + 1}G`;

const step = (by: number, back: string, forward: string): string =>
  by < 0 ? `${CSI}${-by}${back}` : by > 0 ? `${CSI}${by}${forward}` : '';

export const moveCursorCode = (dx: number, dy: number): string =>
  step(dx, 'D', 'C') + step(dy, 'A', 'B');
export const clearLineCode = (direction: number): string =>
  `${CSI}${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`;

function emit(stream: Target, code: string, callback: unknown): boolean {
  if (callback !== undefined) checkFunction(callback, 'callback');
  if (stream != null && code !== '') return stream.write(code, callback);
  if (callback) nextTick(callback as AnyFunction, null);
  return true;
}

export function cursorTo(stream: Target, x: unknown, y?: unknown, callback?: unknown): boolean {
  if (callback !== undefined) checkFunction(callback, 'callback');
  if (typeof y === 'function') return cursorTo(stream, x, undefined, y);
  if (Number.isNaN(x)) throw invalidArgValue('x', x);
  if (Number.isNaN(y)) throw invalidArgValue('y', y);
  if (typeof x === 'number') return emit(stream, cursorToCode(x, y), callback);
  if (stream == null || typeof y !== 'number') return emit(stream, '', callback);
  throw typeError('ERR_INVALID_CURSOR_POS', 'Cannot set cursor row without setting its column');
}

export const moveCursor = (stream: Target, dx: number, dy: number, callback?: unknown): boolean =>
  emit(stream, moveCursorCode(dx, dy), callback);
export const clearLine = (stream: Target, direction: number, callback?: unknown): boolean =>
  emit(stream, clearLineCode(direction), callback);
export const clearScreenDown = (stream: Target, callback?: unknown): boolean =>
  emit(stream, CLEAR_SCREEN_DOWN, callback);

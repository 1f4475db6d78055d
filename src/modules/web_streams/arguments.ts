// The arguments that the web streams' constructors and methods take.
import { isSharedArrayBuffer } from '#binding/types';
import { checkFunction } from '#internal/arguments';
import { invalidArgType, invalidArgValue } from '#internal/errors';
import { isReference } from './steps';

export type Dictionary = Readonly<Record<string, unknown>>;
export type Sizer = (chunk: unknown) => unknown;

export interface Strategy {
  readonly highWaterMark: number;
  readonly size: Sizer | undefined;
}

const NO_MEMBERS: Dictionary = Object.freeze(Object.setPrototypeOf({}, null));

/** An underlying source, sink or transformer, which may be left out but may not be null. */
export function underlyingFrom(value: unknown, name: string): Dictionary {
  if (value === undefined) return NO_MEMBERS;
  if (!isReference(value)) throw invalidArgType(name, 'Object', value);
  return value as Dictionary;
}

export const optionsFrom = (value: unknown, name = 'options'): Dictionary =>
  underlyingFrom(value ?? undefined, name);

export function callbackFrom(value: unknown, name: string): AnyFunction | undefined {
  if (value == null) return undefined;
  checkFunction(value, name);
  return value;
}

/** The members are read at once, and checked when the default high-water mark is known. */
export function strategyFrom(value: unknown, name: string): Dictionary {
  if (value === undefined) return NO_MEMBERS;
  const { highWaterMark, size } = optionsFrom(value, name);
  return { highWaterMark, size };
}

export function checkedStrategy({ highWaterMark, size }: Dictionary, byDefault: number): Strategy {
  if (size !== undefined) checkFunction(size, 'strategy.size');
  const mark = highWaterMark === undefined ? byDefault : +(highWaterMark as number);
  if (mark >= 0) return { highWaterMark: mark, size };
  throw invalidArgValue('strategy.highWaterMark', highWaterMark, undefined, RangeError);
}

export function checkedSize(returned: unknown): number {
  const size = +(returned as number);
  if (size >= 0 && size !== Infinity) return size;
  throw invalidArgValue('size', returned, undefined, RangeError);
}

export function checkUnshared(view: ArrayBufferView, name: string): void {
  if (isSharedArrayBuffer(view.buffer))
    throw invalidArgValue(name, view, 'must not be backed by a SharedArrayBuffer');
}

/** A detached DataView throws when asked for its length. */
export const isEmpty = (view: ArrayBufferView): boolean =>
  view.buffer.byteLength === 0 || view.byteLength === 0;

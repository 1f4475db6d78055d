// Argument checks that throw Node's errors.
import { invalidArgType, invalidArgValue, outOfRange } from './errors';

export interface AbortSignalLike {
  readonly aborted: boolean;
  readonly reason?: unknown;
  addEventListener(type: string, listener: AnyFunction, options?: object): void;
  removeEventListener(type: string, listener: AnyFunction): void;
}

export function checkString(value: unknown, name: string): asserts value is string {
  if (typeof value !== 'string') throw invalidArgType(name, 'string', value);
}

export function checkBoolean(value: unknown, name: string): asserts value is boolean {
  if (typeof value !== 'boolean') throw invalidArgType(name, 'boolean', value);
}

export function checkFunction(value: unknown, name: string): asserts value is AnyFunction {
  if (typeof value !== 'function') throw invalidArgType(name, 'Function', value);
}

/** Refuses null, arrays and functions. */
export function checkObject(value: unknown, name: string): asserts value is object {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw invalidArgType(name, 'Object', value);
  }
}

export function checkArray(value: unknown, name: string): asserts value is unknown[] {
  if (!Array.isArray(value)) throw invalidArgType(name, 'Array', value);
}

export function checkStringArray(value: unknown, name: string): asserts value is string[] {
  checkArray(value, name);
  for (const [index, item] of value.entries()) checkString(item, `${name}[${index}]`);
}

export function checkView(value: unknown, name: string): asserts value is ArrayBufferView {
  if (!ArrayBuffer.isView(value)) {
    throw invalidArgType(name, ['Buffer', 'TypedArray', 'DataView'], value);
  }
}

/** With either bound, NaN is refused too. */
export function checkNumber(
  value: unknown,
  name: string,
  min?: number,
  max?: number,
): asserts value is number {
  if (typeof value !== 'number') throw invalidArgType(name, 'number', value);
  if ((min === undefined || value >= min) && (max === undefined || value <= max)) return;
  const bounds = [min !== undefined && `>= ${min}`, max !== undefined && `<= ${max}`];
  throw outOfRange(name, bounds.filter(Boolean).join(' && '), value);
}

export function checkInteger(
  value: unknown,
  name: string,
  min = Number.MIN_SAFE_INTEGER,
  max = Number.MAX_SAFE_INTEGER,
): asserts value is number {
  if (typeof value !== 'number') throw invalidArgType(name, 'number', value);
  if (!Number.isInteger(value)) throw outOfRange(name, 'an integer', value);
  if (value < min || value > max) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
}

export function checkInt32(
  value: unknown,
  name: string,
  min = -2147483648,
  max = 2147483647,
): asserts value is number {
  checkInteger(value, name, min, max);
}

export function checkUint32(value: unknown, name: string, min = 0): asserts value is number {
  checkInteger(value, name, min, 4294967295);
}

export function checkOneOf<const T>(
  value: unknown,
  name: string,
  choices: readonly T[],
): asserts value is T {
  if (choices.includes(value as T)) return;
  const shown = choices.map((item) => (typeof item === 'string' ? `'${item}'` : String(item)));
  throw invalidArgValue(name, value, `must be one of: ${shown.join(', ')}`);
}

export function checkAbortSignal(
  value: unknown,
  name: string,
): asserts value is AbortSignalLike | undefined {
  if (
    value !== undefined &&
    (typeof value !== 'object' || value === null || !('aborted' in value))
  ) {
    throw invalidArgType(name, 'AbortSignal', value);
  }
}

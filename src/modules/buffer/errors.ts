import { invalidArgType, rangeError } from '#internal/errors';
import { isUint8Array } from './raw';

export const outOfBounds = (name?: string): Error =>
  rangeError(
    'ERR_BUFFER_OUT_OF_BOUNDS',
    name
      ? `"${name}" is outside of buffer bounds`
      : 'Attempt to access memory outside buffer bounds',
  );

export function checkBytes(value: unknown, name: string): asserts value is Uint8Array {
  if (!isUint8Array(value)) throw invalidArgType(name, ['Buffer', 'Uint8Array'], value);
}

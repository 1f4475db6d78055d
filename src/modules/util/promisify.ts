import { checkFunction } from '#internal/arguments';
import { codedError } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { isPromise } from './types';

const custom: unique symbol = Symbol.for('nodejs.util.promisify.custom');

/** On a function whose callback gets several values: their names in the promised object. */
export const kResultNames = Symbol('customPromisifyArgs');

const markPromisified = (fn: AnyFunction) =>
  Object.defineProperty(fn, custom, { value: fn, configurable: true });

export function promisify(original: unknown): AnyFunction {
  checkFunction(original, 'original');
  const replacement: unknown = Reflect.get(original, custom);
  if (replacement) {
    checkFunction(replacement, 'util.promisify.custom');
    return markPromisified(replacement);
  }
  const names: string[] | undefined = Reflect.get(original, kResultNames);
  function promisified(this: unknown, ...args: unknown[]) {
    return new Promise((resolve, reject) => {
      args.push((error: unknown, ...values: unknown[]) => {
        if (error) reject(error);
        else if (names === undefined || values.length < 2) resolve(values[0]);
        else resolve(Object.fromEntries(names.map((name, index) => [name, values[index]])));
      });
      if (isPromise(Reflect.apply(original as AnyFunction, this, args))) {
        process.emitWarning(
          'Calling promisify on a function that returns a Promise is likely a mistake.',
          'DeprecationWarning',
          'DEP0174',
        );
      }
    });
  }
  Object.setPrototypeOf(promisified, Object.getPrototypeOf(original));
  return Object.defineProperties(
    markPromisified(promisified),
    Object.getOwnPropertyDescriptors(original),
  );
}
promisify.custom = custom;

function passRejection(reason: unknown, callback: AnyFunction): void {
  if (reason) {
    callback(reason);
    return;
  }
  const error = codedError(
    Error,
    'ERR_FALSY_VALUE_REJECTION',
    'Promise was rejected with falsy value',
    { reason },
  );
  Error.captureStackTrace(error, passRejection);
  callback(error);
}

export function callbackify(original: unknown): AnyFunction {
  checkFunction(original, 'original');
  function callbackified(this: unknown, ...args: unknown[]) {
    const last = args.pop();
    checkFunction(last, 'last argument');
    const callback = last.bind(this);
    Reflect.apply(original as AnyFunction, this, args).then(
      (value: unknown) => nextTick(callback, null, value),
      (reason: unknown) => nextTick(passRejection, reason, callback),
    );
  }
  const properties: PropertyDescriptorMap = Object.getOwnPropertyDescriptors(original);
  if (typeof properties.length?.value === 'number') properties.length.value++;
  if (typeof properties.name?.value === 'string') properties.name.value += 'Callbackified';
  return Object.defineProperties(callbackified, properties);
}

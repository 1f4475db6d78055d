// What a value really is, whatever its prototype or realm.
import * as binding from '#binding/types';
import { typeNameOf } from '#buffer/raw';

type Guard<T> = (value: unknown) => value is T;
export type TypedArray = ArrayBufferView & ArrayLike<number | bigint>;

export const isArgumentsObject = binding.isArgumentsObject as Guard<IArguments>;
export const isArrayBuffer = binding.isArrayBuffer as Guard<ArrayBuffer>;
export const isAsyncFunction = binding.isAsyncFunction;
export const isBigIntObject = binding.isBigIntObject;
export const isBooleanObject = binding.isBooleanObject;
export const isDate = binding.isDate as Guard<Date>;
export const isExternal = binding.isExternal;
export const isGeneratorFunction = binding.isGeneratorFunction;
export const isGeneratorObject = binding.isGeneratorObject;
export const isMap = binding.isMap as Guard<Map<unknown, unknown>>;
export const isMapIterator = binding.isMapIterator;
export const isModuleNamespaceObject = binding.isModuleNamespaceObject;
export const isNativeError = binding.isNativeError as Guard<Error>;
export const isNumberObject = binding.isNumberObject;
export const isPromise = binding.isPromise as Guard<Promise<unknown>>;
export const isProxy = binding.isProxy;
export const isRegExp = binding.isRegExp as Guard<RegExp>;
export const isSet = binding.isSet as Guard<Set<unknown>>;
export const isSetIterator = binding.isSetIterator;
export const isSharedArrayBuffer = binding.isSharedArrayBuffer as Guard<SharedArrayBuffer>;
export const isStringObject = binding.isStringObject;
export const isSymbolObject = binding.isSymbolObject;
export const isWeakMap = binding.isWeakMap;
export const isWeakSet = binding.isWeakSet;
export const isAnyArrayBuffer = binding.isAnyArrayBuffer as Guard<ArrayBufferLike>;
export const isBoxedPrimitive = binding.isBoxedPrimitive;

/** Also for what only inherits from Error. */
export const isError = (value: unknown): value is Error =>
  isNativeError(value) || value instanceof Error;

/** The name of a typed array's kind, or undefined for anything else. */
export const typedArrayKind = (value: unknown): string | undefined => typeNameOf.call(value);

export const isArrayBufferView = ArrayBuffer.isView;
export const isTypedArray = (value: unknown): value is TypedArray =>
  typedArrayKind(value) !== undefined;
export const isDataView = (value: unknown): value is DataView =>
  isArrayBufferView(value) && !isTypedArray(value);
const ofKind =
  <T>(kind: string) =>
  (value: unknown): value is T =>
    typedArrayKind(value) === kind;
export const isUint8Array = ofKind<Uint8Array>('Uint8Array');
export const isUint8ClampedArray = ofKind<Uint8ClampedArray>('Uint8ClampedArray');
export const isUint16Array = ofKind<Uint16Array>('Uint16Array');
export const isUint32Array = ofKind<Uint32Array>('Uint32Array');
export const isInt8Array = ofKind<Int8Array>('Int8Array');
export const isInt16Array = ofKind<Int16Array>('Int16Array');
export const isInt32Array = ofKind<Int32Array>('Int32Array');
export const isFloat16Array = ofKind<Float16Array>('Float16Array');
export const isFloat32Array = ofKind<Float32Array>('Float32Array');
export const isFloat64Array = ofKind<Float64Array>('Float64Array');
export const isBigInt64Array = ofKind<BigInt64Array>('BigInt64Array');
export const isBigUint64Array = ofKind<BigUint64Array>('BigUint64Array');

/** node:crypto fills these in as it loads: until then no key can exist. */
export const keyBrands: Record<'keyObject' | 'cryptoKey', (value: unknown) => boolean> = {
  keyObject: () => false,
  cryptoKey: () => false,
};
export const isKeyObject = (value: unknown): boolean => keyBrands.keyObject(value);
export const isCryptoKey = (value: unknown): boolean => keyBrands.cryptoKey(value);

export default {
  ...binding,
  isArrayBufferView,
  isDataView,
  isTypedArray,
  isUint8Array,
  isUint8ClampedArray,
  isUint16Array,
  isUint32Array,
  isInt8Array,
  isInt16Array,
  isInt32Array,
  isFloat16Array,
  isFloat32Array,
  isFloat64Array,
  isBigInt64Array,
  isBigUint64Array,
  isKeyObject,
  isCryptoKey,
};

// node:zlib. A call that converts a whole input is one job, and makes no stream.
import * as binding from '#binding/zlib';
import * as values from '#binding/zlib_constants';
import { Buffer } from '#buffer/index';
import { checkFunction, checkUint32 } from '#internal/arguments';
import { invalidArgType } from '#internal/errors';
import { checkComplete, isBinary, type Options, type Output, type Plan, planFor } from './options';
import { type CodecClass, type CodecStream, defineCodecClass } from './streams';

const MODES = {
  Deflate: values.DEFLATE,
  Inflate: values.INFLATE,
  Gzip: values.GZIP,
  Gunzip: values.GUNZIP,
  DeflateRaw: values.DEFLATERAW,
  InflateRaw: values.INFLATERAW,
  Unzip: values.UNZIP,
  BrotliCompress: values.BROTLI_ENCODE,
  BrotliDecompress: values.BROTLI_DECODE,
  ZstdCompress: values.ZSTD_COMPRESS,
  ZstdDecompress: values.ZSTD_DECOMPRESS,
};
type Name = keyof typeof MODES;

function toInput(data: unknown, isSync: boolean): ArrayBufferView {
  if (typeof data === 'string') return Buffer.from(data);
  if (isBinary(data)) return data;
  // Node ends a stream with the input, and so takes what `end` does.
  if (!isSync && data == null) return Buffer.alloc(0);
  if (!isSync) throw invalidArgType('chunk', ['string', 'Buffer', 'TypedArray', 'DataView'], data);
  throw invalidArgType(
    'buffer',
    ['string', 'Buffer', 'TypedArray', 'DataView', 'ArrayBuffer'],
    data,
  );
}

function formsOf(name: string, mode: number) {
  const Class = defineCodecClass(name, mode);
  const conclude = (plan: Plan, options: Options, size: number, output: Output) => {
    checkComplete(plan, output, size);
    const [buffer, consumed] = output;
    if (!options?.info) return buffer;
    const engine = Object.assign(new Class(options), { bytesWritten: consumed });
    return { buffer, engine: engine.destroy() };
  };
  const verb = name[0].toLowerCase() + name.slice(1);
  return {
    [name]: Class,
    [`create${name}`]: function (options?: Options) {
      return new Class(options);
    },
    [`${verb}Sync`](data: unknown, options?: Options) {
      const plan = planFor(mode, options);
      const input = toInput(data, true);
      return conclude(
        plan,
        options,
        input.byteLength,
        binding.convertSync(plan.settings, input, plan.finishFlush, plan.maxOutputLength + 1),
      );
    },
    [verb](data: unknown, second: unknown, third?: unknown): void {
      const [options, callback] =
        typeof second === 'function' ? [undefined, second] : [second as Options, third];
      const plan = planFor(mode, options);
      checkFunction(callback, 'callback');
      const input = toInput(data, false);
      binding.convert(
        plan.settings,
        input,
        plan.finishFlush,
        plan.maxOutputLength + 1,
        (error, made) => {
          let result: unknown;
          try {
            if (error) throw error;
            result = conclude(plan, options, input.byteLength, made);
          } catch (failure) {
            return callback(failure);
          }
          callback(null, result);
        },
      );
    },
  };
}

function crc32(data: unknown, value: unknown = 0): number {
  if (typeof data !== 'string' && !ArrayBuffer.isView(data)) {
    throw invalidArgType('data', ['Buffer', 'TypedArray', 'DataView', 'string'], data);
  }
  checkUint32(value, 'value');
  return binding.crc32(data, value);
}

const constants: typeof values = Object.freeze(Object.assign(Object.create(null), values));
const statuses = Object.entries(constants).filter(([name]) =>
  /^Z_(?:OK|STREAM_END|NEED_DICT|ERRNO|\w+_ERROR)$/.test(name),
);
const codes = Object.freeze(
  Object.fromEntries([...statuses, ...statuses.map((pair) => pair.toReversed())]),
);

type Api = Record<Name, CodecClass> &
  Record<`create${Name}`, (options?: Options) => CodecStream> &
  Record<Uncapitalize<Name> | `${Uncapitalize<Name>}Sync`, AnyFunction> & {
    constants: typeof values;
  };

const zlib: Api = Object.assign(
  { crc32 },
  ...Object.entries(MODES).map(([name, mode]) => formsOf(name, mode)),
);
for (const [name, value] of Object.entries({ constants, codes }))
  Object.defineProperty(zlib, name, { value, enumerable: true });
for (const [name, value] of Object.entries(constants)) {
  if (!name.startsWith('BROTLI')) Object.defineProperty(zlib, name, { value });
}

export default zlib;

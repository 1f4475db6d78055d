import { digestSize, hashNow } from '#binding/hash';
import { encodingId } from '#buffer/encodings';
import type { Buffer } from '#buffer/index';
import { checkObject, checkString, checkUint32 } from '#internal/arguments';
import { invalidArgType, invalidArgValue } from '#internal/errors';
import { lookUpDigest, type Options, VIEWS, warnOfDefaultLength } from './inputs';

export function hash(
  algorithm: unknown,
  input: unknown,
  options: unknown = 'hex',
): Buffer | string {
  checkString(algorithm, 'algorithm');
  if (typeof input !== 'string' && !ArrayBuffer.isView(input))
    throw invalidArgType('input', [...VIEWS, 'string'], input);
  let encoding = options;
  let length: unknown;
  if (typeof options !== 'string') {
    checkObject(options, 'options');
    encoding = (options as Options).outputEncoding ?? 'hex';
    length = (options as Options).outputLength;
  }
  checkString(encoding, 'outputEncoding');
  const id = encodingId(encoding);
  if (id === undefined && encoding.toLowerCase() !== 'buffer')
    throw invalidArgValue('outputEncoding', encoding);
  if (length !== undefined) checkUint32(length, 'outputLength');
  const digest = lookUpDigest(algorithm);
  if (digest === undefined) throw new Error(`Digest method ${algorithm} is not supported`);
  if (length === undefined) warnOfDefaultLength(algorithm, digest);
  else if (![0, length].includes(digestSize(digest))) {
    throw new Error(
      `Output length ${length} is invalid for ${algorithm}, which does not support XOF`,
    );
  }
  return hashNow(digest, input, id, length);
}

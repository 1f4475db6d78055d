// readInt32BE and its kin. The common widths are spelled out, so that V8 inlines each by itself.
import { checkNumber } from '#internal/arguments';
import { invalidArgType, outOfRange } from '#internal/errors';
import { outOfBounds } from './errors';

type Bytes = Uint8Array;

function refuseOffset(value: unknown, most: number, name = 'offset', least = 0): never {
  checkNumber(value, name);
  if (Math.floor(value) !== value) throw outOfRange(name, 'an integer', value);
  if (most < 0) throw outOfBounds();
  throw outOfRange(name, `>= ${least} and <= ${most}`, value);
}

function check(bytes: Bytes, at: number, size: number): void {
  if (typeof at !== 'number' || bytes[at] === undefined || bytes[at + size - 1] === undefined) {
    refuseOffset(at, bytes.length - size);
  }
}

function refuseValue(value: number | bigint, size: number, signed: boolean): never {
  const n = typeof value === 'bigint' ? 'n' : '';
  const bits = size * 8 - Number(signed);
  const power = `2${n} ** ${bits}${n}`;
  const range =
    size > 4
      ? `>= ${signed ? `-(${power})` : `0${n}`} and < ${power}`
      : `>= ${signed ? -(2 ** bits) : 0} and <= ${2 ** bits - 1}`;
  throw outOfRange('value', range, value);
}

/** The value as a number, once it and the offset have been checked. */
function fitting(
  bytes: Bytes,
  input: number,
  at: number,
  size: number,
  least: number,
  most: number,
): number {
  const value = +input;
  if (size === 1) checkNumber(at, 'offset');
  if (value < least || value > most) refuseValue(value, size, least < 0);
  check(bytes, at, size);
  return value;
}

function get16(bytes: Bytes, at: number, little: boolean): number {
  check(bytes, at, 2);
  return little ? bytes[at] | (bytes[at + 1] << 8) : (bytes[at] << 8) | bytes[at + 1];
}

function get32(bytes: Bytes, at: number, little: boolean): number {
  check(bytes, at, 4);
  return little
    ? bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)
    : (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3];
}

function put16(bytes: Bytes, value: number, at: number, little: boolean): number {
  bytes[at] = little ? value : value >> 8;
  bytes[at + 1] = little ? value >> 8 : value;
  return at + 2;
}

function put32(bytes: Bytes, value: number, at: number, little: boolean): number {
  put16(bytes, little ? value : value >> 16, at, little);
  return put16(bytes, little ? value >> 16 : value, at + 2, little);
}

const scratch = new DataView(new ArrayBuffer(8));

/** Copies eight bytes to `scratch`, most significant first. */
function load64(bytes: Bytes, at: number, little: boolean): DataView {
  check(bytes, at, 8);
  scratch.setInt32(little ? 4 : 0, get32(bytes, at, little));
  scratch.setInt32(little ? 0 : 4, get32(bytes, at + 4, little));
  return scratch;
}

function store64(bytes: Bytes, at: number, little: boolean): number {
  check(bytes, at, 8);
  put32(bytes, scratch.getInt32(little ? 4 : 0), at, little);
  return put32(bytes, scratch.getInt32(little ? 0 : 4), at + 4, little);
}

function checkWidth(at: number, size: number): void {
  if (at === undefined) throw invalidArgType('offset', 'number', at);
  if (!(Number.isInteger(size) && size >= 1 && size <= 6)) refuseOffset(size, 6, 'byteLength', 1);
}

function getSized(
  bytes: Bytes,
  at: number,
  size: number,
  little: boolean,
  signed: boolean,
): number {
  checkWidth(at, size);
  check(bytes, at, size);
  let value = bytes[little ? at + size - 1 : at];
  if (signed) value = (value << 24) >> 24;
  for (let index = 1; index < size; index++) {
    value = value * 256 + bytes[little ? at + size - 1 - index : at + index];
  }
  return value;
}

function putSized(
  bytes: Bytes,
  input: number,
  at: number,
  size: number,
  little: boolean,
  signed: boolean,
): number {
  checkWidth(0, size);
  const beyond = 2 ** (size * 8 - Number(signed));
  let rest = Math.trunc(fitting(bytes, input, at, size, signed ? -beyond : 0, beyond - 1));
  for (let index = 0; index < size; index++) {
    bytes[little ? at + index : at + size - 1 - index] = rest;
    rest = Math.floor(rest / 256);
  }
  return at + size;
}

function putBig(bytes: Bytes, value: bigint, at: number, little: boolean, signed: boolean): number {
  if (signed ? value < -(2n ** 63n) || value >= 2n ** 63n : value < 0n || value >= 2n ** 64n) {
    refuseValue(value, 8, signed);
  }
  check(bytes, at, 8);
  scratch.setBigUint64(0, value & 0xffffffffffffffffn);
  return store64(bytes, at, little);
}

const inOrder = (little: boolean): Record<string, AnyFunction> & ThisType<Bytes> => ({
  readUInt16(at = 0) {
    return get16(this, at, little);
  },
  readInt16(at = 0) {
    return (get16(this, at, little) << 16) >> 16;
  },
  readUInt32(at = 0) {
    return get32(this, at, little) >>> 0;
  },
  readInt32(at = 0) {
    return get32(this, at, little);
  },
  readUInt(at, size) {
    return getSized(this, at, size, little, false);
  },
  readInt(at, size) {
    return getSized(this, at, size, little, true);
  },
  readBigUInt64(at = 0) {
    return load64(this, at, little).getBigUint64(0);
  },
  readBigInt64(at = 0) {
    return load64(this, at, little).getBigInt64(0);
  },
  readDouble(at = 0) {
    return load64(this, at, little).getFloat64(0);
  },
  readFloat(at = 0) {
    scratch.setInt32(0, get32(this, at, little));
    return scratch.getFloat32(0);
  },
  writeUInt16(value, at = 0) {
    return put16(this, fitting(this, value, at, 2, 0, 0xffff), at, little);
  },
  writeInt16(value, at = 0) {
    return put16(this, fitting(this, value, at, 2, -0x8000, 0x7fff), at, little);
  },
  writeUInt32(value, at = 0) {
    return put32(this, fitting(this, value, at, 4, 0, 0xffffffff), at, little);
  },
  writeInt32(value, at = 0) {
    return put32(this, fitting(this, value, at, 4, -0x80000000, 0x7fffffff), at, little);
  },
  writeUInt(value, at, size) {
    return putSized(this, value, at, size, little, false);
  },
  writeInt(value, at, size) {
    return putSized(this, value, at, size, little, true);
  },
  writeBigUInt64(value, at = 0) {
    return putBig(this, value, at, little, false);
  },
  writeBigInt64(value, at = 0) {
    return putBig(this, value, at, little, true);
  },
  writeDouble(value, at = 0) {
    scratch.setFloat64(0, value);
    return store64(this, at, little);
  },
  writeFloat(value, at = 0) {
    scratch.setFloat32(0, value);
    check(this, at, 4);
    return put32(this, scratch.getInt32(0), at, little);
  },
});

export const numberMethods: Record<string, AnyFunction> & ThisType<Bytes> = {
  readUInt8(at = 0) {
    check(this, at, 1);
    return this[at];
  },
  readInt8(at = 0) {
    check(this, at, 1);
    return (this[at] << 24) >> 24;
  },
  writeUInt8(value, at = 0) {
    this[at] = fitting(this, value, at, 1, 0, 0xff);
    return at + 1;
  },
  writeInt8(value, at = 0) {
    this[at] = fitting(this, value, at, 1, -0x80, 0x7f);
    return at + 1;
  },
};

for (const order of ['LE', 'BE']) {
  for (const [stem, method] of Object.entries(inOrder(order === 'LE'))) {
    numberMethods[stem + order] = Object.defineProperty(method, 'name', { value: stem + order });
  }
}
for (const [name, method] of Object.entries(numberMethods)) {
  numberMethods[name.replace('UInt', 'Uint')] = method;
}

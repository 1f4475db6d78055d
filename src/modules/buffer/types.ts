// What the type checker knows of a Buffer.

type Order = 'LE' | 'BE';
type Signs = 'Int' | 'UInt' | 'Uint';
type Fixed = `${Signs}8` | `${`${Signs}${16 | 32}` | 'Float' | 'Double'}${Order}`;
type Codec = 'ascii' | 'base64' | 'base64url' | 'latin1' | 'hex' | 'ucs2' | 'utf8';
type Needle = string | number | Uint8Array;

type Accessors = Record<`read${Fixed}`, (offset?: number) => number> &
  Record<`write${Fixed}`, (value: number, offset?: number) => number> &
  Record<`read${Signs}${Order}`, (offset: number, size: number) => number> &
  Record<`write${Signs}${Order}`, (value: number, offset: number, size: number) => number> &
  Record<`readBig${Signs}64${Order}`, (offset?: number) => bigint> &
  Record<`writeBig${Signs}64${Order}`, (value: bigint, offset?: number) => number> &
  Record<`${Codec}Slice`, (start?: number, end?: number) => string> &
  Record<`${Codec}Write`, (text: string, offset?: number, length?: number) => number>;

export interface Buffer extends Uint8Array<ArrayBuffer>, Accessors {
  toString(encoding?: string, start?: number, end?: number): string;
  write(
    text: string,
    offset?: number | string,
    length?: number | string,
    encoding?: string,
  ): number;
  slice(start?: number, end?: number): Buffer;
  subarray(start?: number, end?: number): Buffer;
  copy(target: Uint8Array, targetStart?: number, start?: number, end?: number): number;
  equals(other: Uint8Array): boolean;
  compare(other: Uint8Array, ...bounds: number[]): number;
  fill(value: Needle, start?: number | string, end?: number | string, encoding?: string): this;
  indexOf(value: Needle, offset?: number | string, encoding?: string): number;
  lastIndexOf(value: Needle, offset?: number | string, encoding?: string): number;
  includes(value: Needle, offset?: number | string, encoding?: string): boolean;
  swap16(): this;
  swap32(): this;
  swap64(): this;
  toJSON(): { type: 'Buffer'; data: number[] };
}

export interface BufferConstructor {
  prototype: Buffer;
  poolSize: number;
  [Symbol.hasInstance](value: unknown): value is Buffer;
  from(value: unknown, encodingOrOffset?: unknown, length?: unknown): Buffer;
  of(...bytes: number[]): Buffer;
  copyBytesFrom(view: ArrayBufferView, offset?: number, length?: number): Buffer;
  alloc(size: number, fill?: Needle, encoding?: string): Buffer;
  allocUnsafe(size: number, alignment?: number): Buffer;
  allocUnsafeSlow(size: number, alignment?: number): Buffer;
  concat(list: readonly Uint8Array[], length?: number): Buffer;
  byteLength(value: unknown, encoding?: unknown): number;
  compare(left: Uint8Array, right: Uint8Array): number;
  isBuffer(value: unknown): value is Buffer;
  isEncoding(name: unknown): boolean;
}

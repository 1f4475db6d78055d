import * as binding from '#binding/serialization';
import { Buffer } from '#buffer/index';
import { invalidArgType, inspectValue, typeError } from '#internal/errors';

function checkBytes(value: unknown, name: string): asserts value is ArrayBufferView {
  if (!ArrayBuffer.isView(value)) {
    throw typeError('ERR_INVALID_ARG_TYPE', `${name} must be a TypedArray or a DataView`);
  }
}

export class Serializer {
  readonly #native = binding.createSerializer(this);

  writeHeader(): void {
    this.#native.writeHeader();
  }
  writeValue(value: unknown): boolean {
    return this.#native.writeValue(value);
  }
  releaseBuffer(): Buffer {
    return this.#native.release();
  }
  writeUint32(value: number): void {
    this.#native.writeUint32(value >>> 0);
  }
  writeUint64(high: number, low: number): void {
    this.#native.writeUint64(high >>> 0, low >>> 0);
  }
  writeDouble(value: number): void {
    this.#native.writeDouble(+value);
  }
  _setTreatArrayBufferViewsAsHostObjects(wanted: unknown): void {
    this.#native.delegateViews(Boolean(wanted));
  }
  _getDataCloneError(message: string): Error {
    return new Error(message);
  }

  transferArrayBuffer(id: number, buffer: ArrayBuffer): void {
    this.#native.transfer(id >>> 0, buffer);
  }

  writeRawBytes(source: unknown): void {
    checkBytes(source, 'source');
    this.#native.writeBytes(source);
  }
}

export class Deserializer {
  readonly buffer: ArrayBufferView;
  readonly #native: binding.NativeDeserializer;

  constructor(buffer: unknown) {
    checkBytes(buffer, 'buffer');
    this.buffer = buffer;
    this.#native = binding.createDeserializer(this, buffer);
  }

  readHeader(): boolean {
    return this.#native.readHeader();
  }
  readValue(): unknown {
    return this.#native.readValue();
  }
  getWireFormatVersion(): number {
    return this.#native.version();
  }
  readUint32(): number {
    return this.#native.readUint32();
  }
  readUint64(): [number, number] {
    return this.#native.readUint64();
  }
  readDouble(): number {
    return this.#native.readDouble();
  }

  transferArrayBuffer(id: number, buffer: unknown): void {
    if (!require('#util/types').isAnyArrayBuffer(buffer)) {
      throw invalidArgType('arrayBuffer', ['ArrayBuffer', 'SharedArrayBuffer'], buffer);
    }
    this.#native.transfer(id >>> 0, buffer);
  }

  readRawBytes(length: number): Buffer {
    const offset = this.buffer.byteOffset + this.#native.skipBytes(length);
    return Buffer.from(this.buffer.buffer, offset, length);
  }
}

// The numbers by which the format names a view's class. Node reads and writes the same.
const VIEW_CLASSES =
  `Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array
  Float32Array Float64Array DataView Buffer BigInt64Array BigUint64Array Float16Array`.split(/\s+/);

export class DefaultSerializer extends Serializer {
  constructor() {
    super();
    this._setTreatArrayBufferViewsAsHostObjects(true);
  }

  _writeHostObject(view: ArrayBufferView): void {
    const name = Object.is(view.constructor, Buffer)
      ? 'Buffer'
      : Reflect.get(view, Symbol.toStringTag);
    if (!VIEW_CLASSES.includes(name)) {
      throw this._getDataCloneError(`Unserializable host object: ${inspectValue(view)}`);
    }
    this.writeUint32(VIEW_CLASSES.indexOf(name));
    this.writeUint32(view.byteLength);
    this.writeRawBytes(view);
  }
}

export class DefaultDeserializer extends Deserializer {
  _readHostObject(): ArrayBufferView {
    const name = VIEW_CLASSES[this.readUint32()];
    if (name === undefined) throw new Error('Unable to deserialize cloned data.');
    const bytes = this.readRawBytes(this.readUint32());
    if (name === 'Buffer') return bytes;
    return new (Reflect.get(globalThis, name))(new Uint8Array(bytes).buffer);
  }
}

export function serialize(value: unknown): Buffer {
  const serializer = new DefaultSerializer();
  serializer.writeHeader();
  serializer.writeValue(value);
  return serializer.releaseBuffer();
}

export function deserialize(buffer: unknown): unknown {
  const deserializer = new DefaultDeserializer(buffer);
  deserializer.readHeader();
  return deserializer.readValue();
}

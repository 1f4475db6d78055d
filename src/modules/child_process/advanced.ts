// The 'advanced' serialisation: V8's, with a tag before each host object, as Node sends it.
import { DefaultDeserializer, DefaultSerializer } from '#v8/serialization';

const VIEW = 0;
const PLAIN_COPY = 1;

class MessageSerializer extends DefaultSerializer {
  override _writeHostObject(object: ArrayBufferView): void {
    const isView = ArrayBuffer.isView(object);
    this.writeUint32(isView ? VIEW : PLAIN_COPY);
    if (isView) super._writeHostObject(object);
    else this.writeValue({ ...(object as object) });
  }
}

class MessageDeserializer extends DefaultDeserializer {
  override _readHostObject(): ArrayBufferView {
    return this.readUint32() === VIEW
      ? super._readHostObject()
      : (this.readValue() as ArrayBufferView);
  }
}

export function encode(message: unknown): Uint8Array {
  const serializer = new MessageSerializer();
  serializer.writeHeader();
  serializer.writeValue(message);
  return serializer.releaseBuffer();
}

export function decode(bytes: Uint8Array): unknown {
  const deserializer = new MessageDeserializer(bytes);
  deserializer.readHeader();
  return deserializer.readValue();
}

import { Buffer } from '#buffer/index';
import { viewOf } from '#crypto/inputs';
import { invalidArgValue, rangeError, typeError } from '#internal/errors';

function checkedWire(wire: Buffer): Buffer {
  for (let at = 0; at < wire.length; at += 1 + wire[at]) {
    if (wire[at] === 0)
      throw invalidArgValue('ALPNProtocols', wire, 'must not contain zero-length protocol');
    if (at + wire[at] >= wire.length)
      throw invalidArgValue('ALPNProtocols', wire, 'contains truncated protocol');
  }
  return wire;
}

/** Each name after a byte that holds its length. Bytes are taken to be in that form already. */
export function protocolsOnWire(protocols: unknown): Buffer | undefined {
  if (ArrayBuffer.isView(protocols)) return checkedWire(Buffer.from(viewOf(protocols)));
  if (!Array.isArray(protocols)) return undefined;
  return Buffer.concat(
    protocols.flatMap((protocol, index) => {
      const name = Buffer.from(protocol);
      if (name.length === 0)
        throw invalidArgValue(`protocols[${index}]`, protocol, 'must be a non-empty string');
      if (name.length <= 255) return [Uint8Array.of(name.length), name];
      throw rangeError(
        'ERR_OUT_OF_RANGE',
        `The byte length of the protocol at index ${index} exceeds the maximum length. It must be <= 255. Received ${name.length}`,
      );
    }),
  );
}

export function convertALPNProtocols(protocols: unknown, out: { ALPNProtocols?: unknown }): void {
  const wire = protocolsOnWire(protocols);
  if (wire !== undefined) out.ALPNProtocols = wire;
}

export function checkOneWayToChoose({
  ALPNCallback,
  ALPNProtocols,
}: Record<string, unknown>): void {
  if (!ALPNCallback || !ALPNProtocols) return;
  throw typeError(
    'ERR_TLS_ALPN_CALLBACK_WITH_PROTOCOLS',
    'The ALPNCallback and ALPNProtocols TLS options are mutually exclusive',
  );
}

// What mocking libraries call and replace on a client's `_handle`, under Node's names.
import * as negotiated from '#binding/negotiated';
import { closedHandles } from '#binding/net';
import { kDialler } from '#net/socket_state';
import type { TLSSocket } from './socket';
import { kTls } from './state';

type Handle = { [kDialler]: TLSSocket };

const members = {
  verifyError(this: Handle): Error | undefined {
    return negotiated.verificationError(this[kDialler][kTls].connection);
  },
  getALPNNegotiatedProtocol(this: Handle): string | false {
    return negotiated.applicationProtocol(this[kDialler][kTls].connection) || false;
  },
  onhandshakedone(this: Handle): void {
    this[kDialler]._finishInit();
  },
  onnewsession(this: Handle, _id: unknown, session: unknown): void {
    this[kDialler].emit('session', session);
  },
};
Object.assign(Object.getPrototypeOf(closedHandles()[0]), members);

export type ClientHandle = {
  [Name in keyof typeof members]: OmitThisParameter<(typeof members)[Name]>;
};

/** Makes the handle of a socket that runs over another answer for it. */
export function equipHandle(socket: TLSSocket, carrier: object): void {
  if (socket._handle) Object.assign(socket._handle, { [kDialler]: socket, _parentWrap: carrier });
}

import type { Done, Socket } from '#net/socket';
import { Duplex } from '#stream/duplex';
import type { IncomingMessage } from './incoming';

/** Stands for the socket of an upgrade that has a body: its bytes begin where that body ends. */
export class UpgradeStream extends Duplex {
  #socket: Socket;
  #request: IncomingMessage;
  #isOpen = false;

  constructor(socket: Socket, request: IncomingMessage) {
    super({ allowHalfOpen: socket.allowHalfOpen });
    this.#socket = socket;
    this.#request = request;
    socket.on('error', (error: Error) => this.destroy(error)).on('close', () => this.destroy());
  }

  open(first: Uint8Array): void {
    this.#isOpen = true;
    if (first.length > 0) this.push(first);
    this.#socket.on('data', (chunk: Uint8Array) => this.push(chunk) || this.#socket.pause());
    this.#socket.on('end', () => this.push(null));
  }

  override _read(): void {
    this.#request.resume();
    if (this.#isOpen) this.#socket.resume();
  }

  override _write(chunk: Uint8Array, encoding: string, done: Done): void {
    this.#socket.write(chunk, encoding, done);
  }

  override _final(done: Done): void {
    this.#socket.end(done);
  }

  override _destroy(error: Error | null, done: Done): void {
    this.#socket.destroy();
    done(error);
  }
}

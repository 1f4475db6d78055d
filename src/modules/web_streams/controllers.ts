// What an underlying source is given to feed its stream with.
import { checkView } from '#internal/arguments';
import { invalidThis } from '#internal/errors';
import { isObject } from '#internal/web_interface';
import { checkUnshared, isEmpty } from './arguments';
import type { ByteSource, Offer } from './byte_source';
import { ADOPT, checkAdopting, expose } from './faces';
import type { Source } from './source';
import { stateError } from './steps';

export class ReadableStreamDefaultController {
  readonly #source: Source;

  constructor(key: unknown = undefined, source?: Source) {
    checkAdopting(key);
    this.#source = source as Source;
  }

  static #sourceOf(self: unknown): Source {
    if (isObject(self) && #source in self) return self.#source;
    throw invalidThis('ReadableStreamDefaultController');
  }

  static #openSourceOf(self: unknown): Source {
    const source = ReadableStreamDefaultController.#sourceOf(self);
    if (!source.canEnqueue) throw stateError('Controller is already closed');
    return source;
  }

  get desiredSize(): number | null {
    return ReadableStreamDefaultController.#sourceOf(this).desiredSize;
  }

  close(): void {
    ReadableStreamDefaultController.#openSourceOf(this).close();
  }

  enqueue(chunk: unknown = undefined): void {
    ReadableStreamDefaultController.#openSourceOf(this).enqueue(chunk);
  }

  error(reason: unknown = undefined): void {
    ReadableStreamDefaultController.#sourceOf(this).fail(reason);
  }
}
expose(ReadableStreamDefaultController);

function checkOpen(source: Source): void {
  if (source.isCloseRequested) throw stateError('Controller is already closed');
  if (source.state !== 'readable') throw stateError('ReadableStream is already closed');
}

export class ReadableByteStreamController {
  readonly #source: ByteSource;

  constructor(key: unknown = undefined, source?: ByteSource) {
    checkAdopting(key);
    this.#source = source as ByteSource;
  }

  static #sourceOf(self: unknown): ByteSource {
    if (isObject(self) && #source in self) return self.#source;
    throw invalidThis('ReadableByteStreamController');
  }

  get byobRequest(): ReadableStreamBYOBRequest | null {
    const { offer } = ReadableByteStreamController.#sourceOf(this);
    if (offer === undefined) return null;
    offer.face ??= new ReadableStreamBYOBRequest(ADOPT, offer);
    return offer.face as ReadableStreamBYOBRequest;
  }

  get desiredSize(): number | null {
    return ReadableByteStreamController.#sourceOf(this).desiredSize;
  }

  close(): void {
    checkOpen(ReadableByteStreamController.#sourceOf(this));
    this.#source.close();
  }

  enqueue(chunk: unknown): void {
    const source = ReadableByteStreamController.#sourceOf(this);
    checkView(chunk, 'buffer');
    checkUnshared(chunk, 'chunk');
    if (isEmpty(chunk)) throw stateError('chunk ArrayBuffer is zero-length or detached');
    checkOpen(source);
    source.enqueue(chunk);
  }

  error(reason: unknown = undefined): void {
    ReadableByteStreamController.#sourceOf(this).fail(reason);
  }
}
expose(ReadableByteStreamController);

function checkAttached({ buffer }: ArrayBufferView): void {
  if ((buffer as ArrayBuffer).detached) throw stateError('Viewed ArrayBuffer is detached');
}

export class ReadableStreamBYOBRequest {
  readonly #offer: Offer;

  static {
    expose(ReadableStreamBYOBRequest, (request) => ({
      view: request.view,
      controller: request.#offer.source?.controller,
    }));
  }

  constructor(key: unknown = undefined, offer?: Offer) {
    checkAdopting(key);
    this.#offer = offer as Offer;
  }

  static #offerOf(self: unknown): Offer {
    if (isObject(self) && #offer in self) return self.#offer;
    throw invalidThis('ReadableStreamBYOBRequest');
  }

  static #sourceOf(self: unknown): ByteSource {
    const { source } = ReadableStreamBYOBRequest.#offerOf(self);
    if (source === undefined) throw stateError('This BYOB request has been invalidated');
    return source;
  }

  get view(): Uint8Array | null {
    return ReadableStreamBYOBRequest.#offerOf(this).view;
  }

  respond(bytesWritten: unknown): void {
    const count = Math.trunc(bytesWritten as number);
    const source = ReadableStreamBYOBRequest.#sourceOf(this);
    checkAttached(this.#offer.view as Uint8Array);
    source.respond(count);
  }

  respondWithNewView(view: unknown): void {
    const source = ReadableStreamBYOBRequest.#sourceOf(this);
    checkView(view, 'view');
    checkUnshared(view, 'view');
    checkAttached(view);
    source.respondWith(view);
  }
}

import { checkString } from '#internal/arguments';
import { invalidArgValue } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { Readable } from '#stream/readable';
import { companionsOf, kOnClose } from './companions';
import { dump } from './exchange';
import { authorityOf, type Headers } from './headers';
import type { ServerHttp2Stream } from './server_stream';
import { streamSocketView } from './socket_views';

const OPTIONS = { autoDestroy: false };

// Frameworks make objects that inherit from a request, so its state is not in private fields.
const kStream: unique symbol = Symbol('kStream');
const kHeaders: unique symbol = Symbol('kHeaders');
const kRawHeaders: unique symbol = Symbol('kRawHeaders');
const kTrailers: unique symbol = Symbol('kTrailers');
const kWasRead: unique symbol = Symbol('kWasRead');

function trailersOf(request: Http2ServerRequest): { merged: Headers; raw: string[] } {
  request[kTrailers] ??= { merged: {}, raw: [] };
  return request[kTrailers];
}

export class Http2ServerRequest extends Readable {
  declare [kStream]: ServerHttp2Stream;
  declare [kHeaders]: Headers;
  declare [kRawHeaders]: string[];
  declare [kTrailers]: ReturnType<typeof trailersOf> | undefined;
  declare [kWasRead]: boolean;

  constructor(stream: ServerHttp2Stream, headers: Headers, options?: object, raw: string[] = []) {
    super(options === undefined ? OPTIONS : { ...OPTIONS, ...options });
    this[kStream] = stream;
    this[kHeaders] = headers;
    this[kRawHeaders] = raw;
    this[kWasRead] = false;
    companionsOf(stream).request = this;
    if (stream.endAfterHeaders) return;
    stream.on('trailers', (merged: Headers, _flags: number, rawTrailers: string[]) => {
      Object.assign(this.trailers, merged);
      this.rawTrailers.push(...rawTrailers);
    });
  }

  get stream(): ServerHttp2Stream {
    return this[kStream];
  }
  get aborted(): boolean {
    return this[kStream].aborted;
  }
  get complete(): boolean {
    return this.aborted || this.readableEnded || this[kStream].destroyed;
  }
  get headers(): Headers {
    return this[kHeaders];
  }
  get rawHeaders(): string[] {
    return this[kRawHeaders];
  }
  get trailers(): Headers {
    return trailersOf(this).merged;
  }
  get rawTrailers(): string[] {
    return trailersOf(this).raw;
  }
  get httpVersionMajor(): number {
    return 2;
  }
  get httpVersionMinor(): number {
    return 0;
  }
  get httpVersion(): string {
    return '2.0';
  }
  get socket(): object {
    return streamSocketView(this[kStream]);
  }
  get connection(): object {
    return this.socket;
  }
  get authority(): unknown {
    return authorityOf(this[kHeaders]);
  }
  get scheme(): unknown {
    return this[kHeaders][':scheme'];
  }
  get method(): unknown {
    return this[kHeaders][':method'];
  }
  set method(method: unknown) {
    checkString(method, 'method');
    if (method.trim() === '') throw invalidArgValue('method', method);
    this[kHeaders][':method'] = method;
  }
  get url(): unknown {
    return this[kHeaders][':path'];
  }
  set url(url: unknown) {
    this[kHeaders][':path'] = url;
  }

  setTimeout(milliseconds: unknown, callback?: unknown): this {
    this[kStream].setTimeout(milliseconds, callback);
    return this;
  }

  /** A paused request keeps its body, though the response has ended. */
  override pause(): this {
    this[kStream].pause();
    return super.pause();
  }

  override _read(): void {
    const stream = this[kStream];
    if (this[kWasRead]) {
      if (!stream.readableFlowing) nextTick(() => stream.resume());
      return;
    }
    this[kWasRead] = true;
    if (stream.readableEnded) this.push(null);
    stream.prependListener('end', () => this.push(null));
    stream.on('data', (chunk) => this.push(chunk) || stream.pause()).resume();
  }

  [kOnClose](): void {
    if (this[kWasRead] || this._readableState.resumeScheduled) this.push(null);
    else dump(this);
    this.emit('close');
  }
}

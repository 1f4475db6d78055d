// Utf8Stream: a buffered writer for logs.
import { Buffer } from '#buffer/index';
import { EventEmitter } from '#events/emitter';
import {
  checkBoolean,
  checkFunction,
  checkObject,
  checkOneOf,
  checkString,
  checkUint32,
} from '#internal/arguments';
import { invalidArgType, invalidArgValue, invalidState, plainError } from '#internal/errors';
import type { NativeError } from '#internal/system_errors';
import { nextTick } from '#internal/ticks';
import { dirname } from '#path/index';
import { clearInterval, setInterval, setTimeout, type Timeout } from '#timers/index';
import fs from './index';

const IDLE = Symbol('idle');
const BUSY_WAIT_MS = 100;
const CALLS = [
  'write',
  'writeSync',
  'fsync',
  'fsyncSync',
  'close',
  'open',
  'openSync',
  'mkdir',
  'mkdirSync',
] as const;
const DEFAULTS = {
  minLength: 0,
  maxLength: 0,
  maxWrite: 16384,
  periodicFlush: 0,
  sync: false,
  fsync: false,
  append: true,
  mkdir: false,
  contentMode: 'utf8',
  mode: undefined as unknown,
};

type Piece = string | Buffer;
type Retry = (error: Error, writing: number, waiting: number) => unknown;

const destroyed = () => invalidState('Utf8Stream is destroyed');
const sleep = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, BUSY_WAIT_MS);

function without(piece: Piece, written: number): Piece {
  if (written >= Buffer.byteLength(piece)) return '';
  const rest = Buffer.from(piece).subarray(written);
  // In the middle of a character, the rest must stay bytes.
  return typeof piece === 'string' && (rest[0] & 0xc0) !== 0x80 ? rest.toString() : rest;
}

export class Utf8Stream extends EventEmitter {
  readonly #settings: typeof DEFAULTS;
  readonly #fs: Record<(typeof CALLS)[number], AnyFunction>;
  readonly #mayRetry: Retry;
  readonly #timer: Timeout | undefined;
  #fd = -1;
  #file: string | undefined;
  /** Each batch is one write. */
  #batches: Array<{ pieces: Piece[]; length: number }> = [];
  #current: Piece = '';
  #length = 0;
  #isWriting = false;
  #isOpening = false;
  #isEnding = false;
  #isDestroyed = false;
  #isDrainDue = false;
  #flushes: AnyFunction[] = [];

  constructor(options: Record<string, unknown> = {}) {
    super();
    checkObject(options, 'options');
    const given = Object.entries(options).filter(
      ([name, value]) => name in DEFAULTS && value != null,
    );
    const settings = { ...DEFAULTS, ...Object.fromEntries(given) };
    this.#settings = settings;
    for (const name of ['minLength', 'maxLength', 'maxWrite', 'periodicFlush'] as const)
      checkUint32(settings[name], `options.${name}`);
    for (const name of ['sync', 'fsync', 'append', 'mkdir'] as const)
      checkBoolean(settings[name], `options.${name}`);
    checkOneOf(settings.contentMode, 'options.contentMode', ['buffer', 'utf8']);
    const { fs: calls = {}, retryEAGAIN = () => true } = options;
    checkObject(calls, 'options.fs');
    this.#fs = Object.assign(Object.create(fs), calls);
    for (const name of CALLS) checkFunction(this.#fs[name], `options.fs.${name}`);
    checkFunction(retryEAGAIN, 'options.retryEAGAIN');
    this.#mayRetry = retryEAGAIN;

    const target = options.fd ?? options.dest;
    if (typeof target !== 'number' && typeof target !== 'string')
      throw invalidArgType('fd', ['number', 'string'], target);
    if (settings.minLength >= settings.maxWrite) {
      throw invalidArgValue(
        'minLength',
        settings.minLength,
        `should be smaller than maxWrite (${settings.maxWrite})`,
        RangeError,
      );
    }
    if (typeof target === 'string') {
      this.#open(target);
    } else {
      this.#fd = target;
      nextTick(() => this.emit('ready'));
    }
    if (settings.periodicFlush > 0)
      this.#timer = setInterval(() => this.flush(), settings.periodicFlush).unref();
  }

  get fd(): number {
    return this.#fd;
  }
  get file(): string | undefined {
    return this.#file;
  }
  get writing(): boolean {
    return this.#isWriting;
  }

  static {
    for (const name of Object.keys(DEFAULTS)) {
      Object.defineProperty(Utf8Stream.prototype, name, {
        configurable: true,
        get(this: Utf8Stream) {
          return Reflect.get(this.#settings, name);
        },
      });
    }
  }

  #open(file: string): void {
    const { sync, append, mkdir, mode } = this.#settings;
    const flags = append ? 'a' : 'w';
    this.#isOpening = this.#isWriting = true;
    const announce = (name: string, ...args: unknown[]) =>
      sync ? nextTick(() => this.emit(name, ...args)) : this.emit(name, ...args);
    const onOpened = (error: unknown, fd = -1) => {
      this.#isOpening = this.#isWriting = false;
      if (error) return void (sync || this.emit('error', error));
      const previous = this.#fd;
      this.#fd = fd;
      this.#file = file;
      if (previous >= 0)
        this.#fs.close(previous, (failure: unknown) => failure && this.emit('error', failure));
      announce('ready');
      if (this.#isDestroyed || this.#isWriting) return;
      if (
        previous >= 0 ||
        this.#isEnding ||
        this.#flushes.length > 0 ||
        this.#length > this.#settings.minLength
      )
        this.#proceed();
    };
    if (!sync) {
      const open = (error?: unknown) =>
        error ? onOpened(error) : this.#fs.open(file, flags, mode, onOpened);
      return void (mkdir ? this.#fs.mkdir(dirname(file), { recursive: true }, open) : open());
    }
    this.#isOpening = this.#isWriting = false;
    if (mkdir) this.#fs.mkdirSync(dirname(file), { recursive: true });
    onOpened(null, this.#fs.openSync(file, flags, mode));
  }

  write(data: Piece): boolean {
    if (this.#isDestroyed) throw destroyed();
    const { contentMode, minLength, maxLength, maxWrite } = this.#settings;
    if (contentMode === 'utf8') checkString(data, 'data');
    else if (!Buffer.isBuffer(data)) throw invalidArgType('data', 'Buffer', data);
    if (maxLength > 0 && this.#length + data.length > maxLength) {
      this.emit('drop', data);
    } else {
      const last = this.#batches.at(-1);
      const batch =
        last && last.length + data.length <= maxWrite ? last : { pieces: [], length: 0 };
      if (batch !== last) this.#batches.push(batch);
      batch.pieces.push(data);
      batch.length += data.length;
      this.#length += data.length;
      if (!this.#isWriting && this.#length >= minLength) this.#writeNext();
    }
    return this.#length < Math.max(minLength, 16387);
  }

  #takeBatch(): Piece {
    const pieces = this.#batches.shift()?.pieces ?? [];
    return this.#settings.contentMode === 'utf8'
      ? pieces.join('')
      : Buffer.concat(pieces as Buffer[]);
  }

  /** Returns what is left of `piece`. */
  #account(piece: Piece, written: number): Piece {
    const rest = without(piece, written);
    this.#length -= piece.length - rest.length;
    return rest;
  }

  #isPassing(error: NativeError, piece: Piece): boolean {
    return (
      (error.code === 'EAGAIN' || error.code === 'EBUSY') &&
      Boolean(this.#mayRetry(error, piece.length, this.#length - piece.length))
    );
  }

  #writeNext(): void {
    this.#isWriting = true;
    if (this.#current.length === 0) this.#current = this.#takeBatch();
    if (!this.#settings.sync)
      return void this.#fs.write(
        this.#fd,
        this.#current,
        (error: NativeError | null, written: number) => this.#onWritten(error, written),
      );
    let written = 0;
    let failure: NativeError | null = null;
    try {
      written = this.#fs.writeSync(this.#fd, this.#current);
    } catch (error) {
      failure = error as NativeError;
    }
    this.#onWritten(failure, written);
  }

  #onWritten(error: NativeError | null, written: number): void {
    if (error && !this.#isPassing(error, this.#current)) {
      this.#isWriting = false;
      this.emit('error', error);
      for (const callback of this.#flushes.splice(0)) callback(error);
    } else if (error && !this.#settings.sync) {
      setTimeout(() => this.#writeNext(), BUSY_WAIT_MS);
    } else {
      if (error) sleep();
      else this.emit('write', written);
      this.#current = this.#account(this.#current, error ? 0 : written);
      if (this.#current.length > 0) return void this.#writeNext();
      if (this.#settings.fsync) this.#fs.fsyncSync(this.#fd);
      this.#proceed();
    }
  }

  /** Decides what follows a finished write or open. */
  #proceed(): void {
    this.#isWriting = false;
    const keeps = this.#isEnding || this.#flushes.length > 0 ? 0 : this.#settings.minLength;
    if (this.#isDestroyed) return void this.emit(IDLE);
    if (this.#length > keeps) return void this.#writeNext();
    const flushes = this.#flushes.splice(0);
    const report = (error?: NativeError | null) => {
      // Pipes and terminals have nothing to synchronise.
      for (const callback of flushes)
        callback(error?.code === 'EBADF' || error?.code === 'EINVAL' ? undefined : error);
    };
    if (flushes.length > 0 && !this.#settings.fsync) this.#fs.fsync(this.#fd, report);
    else report();
    this.emit(IDLE);
    if (this.#isEnding) this.destroy();
    else if (!this.#settings.sync) this.emit('drain');
    else if (!this.#isDrainDue) {
      this.#isDrainDue = true;
      nextTick(() => {
        this.#isDrainDue = false;
        this.emit('drain');
      });
    }
  }

  flush(callback: unknown = () => {}): void {
    checkFunction(callback, 'cb');
    if (this.#isDestroyed) return void callback(destroyed());
    if (this.#settings.minLength <= 0) return void callback();
    this.#flushes.push(callback);
    if (!this.#isWriting) this.#proceed();
  }

  flushSync(): void {
    if (this.#isDestroyed) throw destroyed();
    if (this.#fd < 0) throw invalidState('Invalid file descriptor');
    let piece = this.#isWriting ? '' : this.#current;
    if (!this.#isWriting) this.#current = '';
    while (piece.length > 0 || this.#batches.length > 0) {
      if (piece.length === 0) piece = this.#takeBatch();
      try {
        piece = this.#account(piece, this.#fs.writeSync(this.#fd, piece));
      } catch (error) {
        if (!this.#isPassing(error as NativeError, piece)) {
          this.#batches.unshift({ pieces: [piece], length: piece.length });
          throw error;
        }
        sleep();
      }
    }
    try {
      this.#fs.fsyncSync(this.#fd);
    } catch {
      // Pipes and terminals have nothing to synchronise.
    }
  }

  reopen(file: string | undefined = undefined): void {
    if (this.#isDestroyed) throw destroyed();
    if (this.#isOpening) return void this.once('ready', () => this.reopen(file));
    if (this.#isEnding) return;
    if (this.#file === undefined)
      throw plainError(
        'ERR_OPERATION_FAILED',
        'Operation failed: Unable to reopen a file descriptor, you must pass a file to Utf8Stream',
      );
    this.#file = file || this.#file;
    if (this.#isWriting) this.once(IDLE, () => this.#isDestroyed || this.reopen());
    else this.#open(this.#file);
  }

  end(): void {
    if (this.#isDestroyed) throw destroyed();
    if (this.#isEnding) return;
    this.#isEnding = true;
    if (!this.#isWriting) this.#proceed();
  }

  destroy(): void {
    if (this.#isDestroyed) return;
    this.#isDestroyed = true;
    this.#batches = [];
    clearInterval(this.#timer);
    const onClosed = (error?: unknown) => {
      if (error) return void this.emit('error', error);
      if (this.#isEnding) this.emit('finish');
      this.emit('close');
    };
    const close = () =>
      this.#fs.fsync(this.#fd, () =>
        this.#fd === 1 || this.#fd === 2 ? onClosed() : this.#fs.close(this.#fd, onClosed),
      );
    if (this.#isWriting) this.once(this.#isOpening ? 'ready' : IDLE, close);
    else if (this.#fd >= 0) close();
  }

  [Symbol.dispose](): void {
    this.destroy();
  }
}

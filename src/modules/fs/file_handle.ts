import { disownDescriptor, ownDescriptor } from '#binding/fs';
import { EventEmitter } from '#events/emitter';
import { checkBoolean, checkObject } from '#internal/arguments';
import { cloneError, type HostDescription, kClone, kTransfer } from '#internal/cloning';
import { abortedBy, invalidState, plainError } from '#internal/errors';
import type { Options } from './arguments';
import { type Call, runAsync } from './call';
import { leaks } from './leaks';
import * as operations from './operations';
import * as transfers from './transfers';

/** Whether `writeFile` should iterate over it. */
export function isChunked(data: unknown): data is AsyncIterable<unknown> {
  if (typeof data !== 'object' || data === null || ArrayBuffer.isView(data)) return false;
  return Symbol.asyncIterator in data || Symbol.iterator in data;
}

const leakReport = (fd: number, path: string) => (): never => {
  throw plainError(
    'ERR_INVALID_STATE',
    `A FileHandle object was closed during garbage collection. This used to be allowed with a deprecation warning but is now considered an error. Please close FileHandle objects explicitly. File descriptor: ${fd} (${path})`,
  );
};

const outcome = <T extends object>(fields: T): T => Object.assign(Object.create(null), fields);

/** Keeps the descriptor open until the returned function is called. */
export const retain = Symbol('retain');

export class FileHandle extends EventEmitter {
  #fd: number;
  #users = 0;
  #onIdle: (() => void) | undefined;
  #closing: Promise<void> | undefined;
  #hasWebStream = false;
  #isStreaming = false;
  #whyClosed = 'file closed';

  constructor(fd: number, path = '<unknown>') {
    super();
    this.#fd = fd;
    ownDescriptor(fd);
    leaks.register(this, { fd, report: leakReport(fd, path) }, this);
    // Node lets `close` be passed around without its receiver.
    this.close = this.close.bind(this);
  }

  get fd(): number {
    return this.#fd;
  }

  [retain](): () => void {
    this.#users++;
    return () => {
      if (--this.#users === 0) this.#onIdle?.();
    };
  }

  async #using<Result>(syscall: string, work: (fd: number) => Promise<Result>): Promise<Result> {
    if (this.#fd === -1)
      throw Object.assign(new Error(this.#whyClosed), { code: 'EBADF', syscall });
    const release = this[retain]();
    try {
      return await work(this.fd);
    } finally {
      release();
    }
  }

  #run<Result>(syscall: string, describe: (fd: number) => Call<Result>): Promise<Result> {
    return this.#using(syscall, (fd) => runAsync(() => describe(fd)));
  }

  appendFile(data: unknown, options?: unknown) {
    return this.writeFile(data, options);
  }
  chmod(mode: unknown) {
    return this.#run('fchmod', (fd) => operations.fchmod(fd, mode));
  }
  chown(uid: unknown, gid: unknown) {
    return this.#run('fchown', (fd) => operations.fchown(fd, uid, gid));
  }
  datasync() {
    return this.#run('fdatasync', operations.fdatasync);
  }
  sync() {
    return this.#run('fsync', operations.fsync);
  }
  stat(options?: Options) {
    return this.#run('fstat', (fd) => operations.fstat(fd, options));
  }
  truncate(length?: unknown) {
    return this.#run('ftruncate', (fd) => operations.ftruncate(fd, length));
  }
  utimes(atime: unknown, mtime: unknown) {
    return this.#run('futimes', (fd) => operations.futimes(fd, atime, mtime));
  }
  readFile(options?: unknown) {
    return this.#using('readFile', async (fd) => {
      const job = transfers.readFile(fd, options);
      // An abort that follows at once then costs no read.
      if (job.signal) await runAsync(() => operations.fstat(fd, { signal: job.signal }));
      return runAsync(() => job);
    });
  }

  async read(first?: unknown, offset?: unknown, length?: unknown, position?: unknown) {
    const hasBuffer = ArrayBuffer.isView(first);
    const buffer = hasBuffer ? first : transfers.bufferOfOptions(first);
    const options = !hasBuffer
      ? first
      : typeof offset === 'object' && offset !== null
        ? offset
        : { offset: offset ?? 0, length, position };
    const bytesRead = await this.#run('read', (fd) => transfers.readByOptions(fd, buffer, options));
    return outcome({ bytesRead, buffer });
  }

  async readv(buffers: unknown, position?: unknown) {
    const bytesRead = await this.#run('readv', (fd) => transfers.readv(fd, buffers, position));
    return outcome({ bytesRead, buffers });
  }

  async write(buffer: unknown, offset?: unknown, length?: unknown, position?: unknown) {
    const bytesWritten = await this.#run('write', (fd) =>
      transfers.write(fd, buffer, offset, length, position),
    );
    return outcome({ bytesWritten, buffer });
  }

  async writev(buffers: unknown, position?: unknown) {
    const bytesWritten = await this.#run('writev', (fd) => transfers.writev(fd, buffers, position));
    return outcome({ bytesWritten, buffers });
  }

  writeFile(data: unknown, options?: unknown): Promise<void> {
    return this.#using('writeFile', async (fd) => {
      const settings = transfers.writeOptions(options, 'w');
      const { signal, encoding } = settings;
      if (!isChunked(data) && !signal)
        return runAsync(() => transfers.writeWhole(fd, data, settings));
      const chunks = isChunked(data) ? data : transfers.piecesOf(data, encoding);
      if (signal?.aborted) throw abortedBy(signal);
      const unflushed = { ...settings, flush: false };
      for await (const chunk of chunks)
        await runAsync(() => transfers.writeWhole(fd, chunk, unflushed));
      if (settings.flush) await runAsync(() => operations.fsync(fd));
    });
  }

  createReadStream(options?: object) {
    return new (require('#fs/streams').ReadStream)(undefined, { ...options, fd: this });
  }

  createWriteStream(options?: object) {
    return new (require('#fs/streams').WriteStream)(undefined, { ...options, fd: this });
  }

  readLines(options?: object): unknown {
    const input = this.createReadStream(options);
    return require('#readline/index').default.createInterface({ input, crlfDelay: Infinity });
  }

  readableWebStream(options: Options = {}): unknown {
    if (this.#fd === -1) throw invalidState('The FileHandle is closed');
    if (this.#closing) throw invalidState('The FileHandle is closing');
    if (this.#hasWebStream) throw invalidState('The FileHandle is locked');
    checkObject(options, 'options');
    const { type = 'bytes', autoClose = false } = options;
    checkBoolean(autoClose, 'options.autoClose');
    if (type !== 'bytes') {
      process.emitWarning(
        'A non-"bytes" options.type has no effect. A byte-oriented steam is always created.',
        'ExperimentalWarning',
      );
    }
    this.#hasWebStream = this.#isStreaming = true;
    const { stream, end } = require('#web_streams/from_reads').byteStreamOf(
      async (view) => (await this.read(view)).bytesRead,
      () => {
        this.#isStreaming = false;
        return autoClose ? this.close() : undefined;
      },
    );
    this.once('close', end);
    return stream;
  }

  /** Waits for the operations under way. */
  close(): Promise<void> {
    if (this.#closing) return this.#closing;
    const fd = this.#fd;
    if (fd === -1) return Promise.resolve();
    this.#closing = new Promise((resolve) => {
      this.#onIdle = () => {
        this.#forget();
        resolve(
          runAsync(() => operations.close(fd)).finally(() => {
            this.#closing = undefined;
          }),
        );
      };
    });
    const closing = this.#closing;
    if (this.#users === 0) this.#onIdle?.();
    this.emit('close');
    return closing;
  }

  get [kClone](): undefined {
    return undefined;
  }

  [kTransfer](): HostDescription {
    if (this.#users > 0 || this.#isStreaming || this.#closing || this.#fd === -1)
      throw cloneError('Cannot transfer FileHandle while in use');
    const fd = this.#fd;
    const data = require('#internal/descriptor_parcel').packDescriptor(fd);
    this.#forget();
    this.#whyClosed = 'The FileHandle has been transferred';
    disownDescriptor(fd);
    return { unit: '#fs/file_handle', reviver: 'reviveFileHandle', data };
  }

  #forget(): void {
    this.#fd = -1;
    this.#onIdle = undefined;
    leaks.unregister(this);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }
}

export const reviveFileHandle = (parcel: unknown): FileHandle =>
  adopt(require('#internal/descriptor_parcel').unpackDescriptor(parcel));

export function adopt(fd: number): FileHandle {
  return new FileHandle(fd);
}

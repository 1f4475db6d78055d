// The Streams Standard, with Node's errors and additions.
export * from './codecs';
export * from './controllers';
export * from './readable';
export * from './strategies';
export * from './transform';
export {
  WritableStream,
  WritableStreamDefaultController,
  WritableStreamDefaultWriter,
} from './writable';

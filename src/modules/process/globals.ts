// The global object's properties. Most load their unit on first use.
import { defineLazyExports } from '#internal/lazy';

/** Each unit exports the globals listed for it, under the same names. */
const BY_UNIT = {
  '#abort/index': 'AbortController AbortSignal',
  '#blob/index': 'Blob File',
  '#buffer/index': 'Buffer atob btoa',
  '#console/index': 'console',
  '#crypto/web': 'crypto Crypto CryptoKey SubtleCrypto',
  '#event_target/dom_exception': 'DOMException QuotaExceededError',
  '#event_target/index': 'Event EventTarget CustomEvent',
  '#fetch/function': 'fetch',
  '#fetch/index': 'FormData Headers Request Response CloseEvent ErrorEvent WebSocket',
  '#os/navigator': 'Navigator navigator',
  '#perf_hooks/index': `Performance PerformanceEntry PerformanceMark PerformanceMeasure
    PerformanceObserver PerformanceObserverEntryList PerformanceResourceTiming performance`,
  '#web_streams/index': `ReadableStream ReadableStreamDefaultReader ReadableStreamBYOBReader
    ReadableStreamBYOBRequest ReadableByteStreamController ReadableStreamDefaultController
    WritableStream WritableStreamDefaultController WritableStreamDefaultWriter TransformStream
    TransformStreamDefaultController ByteLengthQueuingStrategy CountQueuingStrategy
    TextEncoderStream TextDecoderStream CompressionStream DecompressionStream`,
  '#text_codec/index': 'TextEncoder TextDecoder',
  '#url/pattern': 'URLPattern',
  '#worker_threads/broadcast_channel': 'BroadcastChannel',
  '#worker_threads/message_event': 'MessageEvent',
  '#worker_threads/port': 'MessageChannel MessagePort',
  '#worker_threads/transfer': 'structuredClone',
};

const ENUMERABLE = 'atob btoa crypto fetch navigator performance structuredClone'.split(' ');

export function defineLazyGlobals(): void {
  defineLazyExports(globalThis, BY_UNIT, (name) => ENUMERABLE.includes(name));
}

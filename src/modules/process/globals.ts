// The global object's properties. Most load their unit on first use.
import { defineLazy } from '#internal/lazy';

/** Each unit exports the globals listed for it, under the same names. */
const BY_UNIT: Partial<Record<string, string>> = {
  '#abort/index': 'AbortController AbortSignal',
  '#blob/index': 'Blob File',
  '#buffer/index': 'Buffer atob btoa',
  '#console/index': 'console',
  '#crypto/web': 'crypto Crypto CryptoKey SubtleCrypto',
  '#event_target/dom_exception': 'DOMException',
  '#event_target/index': 'Event EventTarget CustomEvent',
  '#fetch/index': 'fetch FormData Headers Request Response CloseEvent ErrorEvent WebSocket',
  '#os/navigator': 'Navigator navigator',
  '#perf_hooks/index': `Performance PerformanceEntry PerformanceMark PerformanceMeasure
    PerformanceObserver PerformanceObserverEntryList PerformanceResourceTiming performance`,
  '#stream/web': `ReadableStream ReadableStreamDefaultReader ReadableStreamBYOBReader
    ReadableStreamBYOBRequest ReadableByteStreamController ReadableStreamDefaultController
    WritableStream WritableStreamDefaultController WritableStreamDefaultWriter TransformStream
    TransformStreamDefaultController ByteLengthQueuingStrategy CountQueuingStrategy
    TextEncoderStream TextDecoderStream CompressionStream DecompressionStream`,
  '#text_codec/index': 'TextEncoder TextDecoder',
  '#url/index': 'URL URLSearchParams',
  '#worker_threads/messaging':
    'BroadcastChannel MessageChannel MessageEvent MessagePort structuredClone',
};

const ENUMERABLE = 'atob btoa crypto fetch navigator performance structuredClone'.split(' ');

export function defineLazyGlobals(): void {
  for (const [unit, names = ''] of Object.entries(BY_UNIT)) {
    for (const name of names.split(/\s+/)) {
      const load = () => Reflect.get(require(unit as keyof Units), name);
      defineLazy(globalThis, name, load, ENUMERABLE.includes(name));
    }
  }
}

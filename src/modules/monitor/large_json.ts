// V8 ignores interrupts inside `JSON.parse` and `JSON.stringify`, so the watchdog could not see who
// called them. A call that takes a millisecond or more is therefore treated as a blocking one.
import { callAsBlocking, endBlocking } from '#binding/monitor';

const LARGE = 1 << 17;
const { parse: originalParse, stringify: originalStringify } = JSON;

function parse(text: string, reviver: undefined): unknown {
  const size =
    typeof text === 'string'
      ? text.length
      : ArrayBuffer.isView(text)
        ? (text as Uint8Array).byteLength
        : 0;
  // With a reviver the script runs, and can be seen.
  if (size < LARGE || reviver !== undefined) return originalParse(text, reviver);
  return callAsBlocking(originalParse, text);
}

// Its size is known only afterwards, so its caller is named as it returns.
function stringify(value: unknown, replacer: undefined, space: undefined): string | undefined {
  const text: string | undefined = originalStringify(value, replacer, space);
  if (text !== undefined && text.length >= LARGE) endBlocking();
  return text;
}

// Bound, they show no source, like the originals.
for (const wrapper of [parse, stringify]) {
  const bound = (wrapper as AnyFunction).bind(undefined);
  Reflect.set(JSON, wrapper.name, Object.defineProperty(bound, 'name', { value: wrapper.name }));
}

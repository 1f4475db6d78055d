// V8 ignores interrupts inside `JSON.parse`, so the watchdog could not see who called it. A parse
// that takes a millisecond or more is therefore treated as a blocking call.
import { callAsBlocking } from '#binding/monitor';

const LARGE = 1 << 17;
const original = JSON.parse;

function parse(text: unknown, reviver: unknown): unknown {
  const size = typeof text === 'string' ? text.length : ArrayBuffer.isView(text) ? text.byteLength : 0;
  // With a reviver the script runs, and can be seen.
  if (size < LARGE || reviver !== undefined) return original(text as string, reviver as undefined);
  return callAsBlocking(original, text);
}

// Bound, it shows no source, like the original.
JSON.parse = Object.defineProperty(parse.bind(undefined), 'name', { value: 'parse' });

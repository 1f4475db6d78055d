// V8 ignores interrupts inside `JSON.parse`, so the watchdog could not see who called it. A parse
// that is large enough to stall the loop is therefore treated as a blocking call.
import { callAsBlocking } from '#binding/monitor';

const LARGE = 1 << 20;

export function watchLargeParses(): void {
  const original = JSON.parse;
  const { parse } = {
    parse(text: unknown, reviver: unknown): unknown {
      const size =
        typeof text === 'string' ? text.length : ArrayBuffer.isView(text) ? text.byteLength : 0;
      // With a reviver the script runs, and can be seen.
      if (size < LARGE || reviver !== undefined)
        return original(text as string, reviver as undefined);
      return callAsBlocking(original, text, undefined);
    },
  };
  Reflect.set(JSON, 'parse', parse);
}

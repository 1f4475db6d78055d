import { currentFrame, setFrame } from '#internal/async_frame';

interface Entry {
  storage: unknown;
  store: unknown;
  rest: Entry | undefined;
}

/**
 * Puts the request in the async context, so that a stall anywhere in its handling can name it. The
 * entry is laid out like AsyncLocalStorage's own, with the method as its key; monitor/sample.cc
 * reads it. It holds no more than two strings, since a context can outlive its request.
 */
export function enterRequest({ method, url }: { method: unknown; url: unknown }): void {
  const frame = currentFrame() as Entry | undefined;
  if (frame === undefined || frame.store !== url)
    setFrame({ storage: method, store: url, rest: frame });
}

// Many packages load this without using it, so TLS is loaded only when it is needed.
import type { ClientRequest } from '#http/client';
import { defineLazy } from '#internal/lazy';

const isUrl = (value: unknown) =>
  typeof value === 'string' ||
  (typeof Object(value).href === 'string' && require('#url/file').isURL(value));

function request(...args: unknown[]): ClientRequest {
  const url = isUrl(args[0]) ? args.splice(0, 1) : [];
  const given = typeof args[0] === 'function' ? undefined : args.shift();
  const options = { ...(given as object), _defaultAgent: Reflect.get(https, 'globalAgent') };
  return Reflect.construct(require('#http/client').ClientRequest, [...url, options, ...args]);
}

const https = {
  createServer: function (options?: unknown, listener?: unknown) {
    return new (require('#https/server').Server)(options, listener);
  },
  request,
  get: (...args: unknown[]): ClientRequest => request(...args).end(),
};
defineLazy(https, 'Agent', () => require('#https/agent').Agent);
defineLazy(https, 'Server', () => require('#https/server').Server);
defineLazy(
  https,
  'globalAgent',
  () => new (require('#https/agent').Agent)(require('#http/agent').globalAgentOptions()),
);

export default https;

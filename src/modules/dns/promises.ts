import { invalidArgValue, missingArgs } from '#internal/errors';
import * as callbacks from './lookup';
import { withSharedMembers } from './members';

/** Bad arguments throw at once, as they do on Node. */
function promised(start: (done: AnyFunction) => void, shape: AnyFunction): Promise<unknown> {
  const { promise, resolve, reject } = Promise.withResolvers();
  start((error, ...values) => (error ? reject(error) : resolve(shape(...values))));
  return promise;
}

function lookup(hostname: unknown, options?: unknown): Promise<unknown> {
  if (!hostname || typeof options === 'function') callbacks.readOptions(options);
  if (!hostname)
    return Promise.reject(invalidArgValue('hostname', hostname, 'must be a non-empty string'));
  return promised(
    (done) => callbacks.lookup(hostname, options, done),
    (address, family) => (Array.isArray(address) ? address : { address, family }),
  );
}

function lookupService(address: unknown, port: unknown): Promise<unknown> {
  if (arguments.length !== 2) throw missingArgs('address', 'port');
  return promised(
    (done) => callbacks.lookupService(address, port, done),
    (hostname, service) => ({ hostname, service }),
  );
}

export default withSharedMembers({ lookup, lookupService }, 'PromiseResolver');

import { notProvided, typeError } from '#internal/errors';
import {
  AsyncResource,
  executionAsyncId,
  executionAsyncResource,
  triggerAsyncId,
} from './resource';
import { AsyncLocalStorage } from './storage';

class AsyncHook {
  enable(): this {
    throw notProvided('async_hooks.createHook. Use AsyncLocalStorage');
  }

  disable(): this {
    return this;
  }
}

function createHook(callbacks: Record<string, unknown>): AsyncHook {
  for (const name of ['init', 'before', 'after', 'destroy', 'promiseResolve']) {
    if (callbacks[name] !== undefined && typeof callbacks[name] !== 'function') {
      throw typeError('ERR_ASYNC_CALLBACK', `hook.${name} must be a function`);
    }
  }
  return new AsyncHook();
}

export { AsyncLocalStorage, AsyncResource };
export default {
  AsyncLocalStorage,
  AsyncResource,
  createHook,
  executionAsyncId,
  executionAsyncResource,
  triggerAsyncId,
};

import { AsyncResource } from './resource';
import { type Hook, scope } from './scope';
import { AsyncLocalStorage } from './storage';

/** Callbacks get their own ids only in a program that has asked for one. */
function current(): typeof scope.current {
  if (!scope.isAskedFor) require('#async_hooks/hooks').identifyCallbacks();
  return scope.current;
}

export { AsyncLocalStorage, AsyncResource };
export default {
  AsyncLocalStorage,
  AsyncResource,
  createHook: (callbacks: Hook): object => require('#async_hooks/hooks').createHook(callbacks),
  executionAsyncId: (): number => current().id,
  triggerAsyncId: (): number => current().trigger,
  executionAsyncResource: (): object => current().resource,
};

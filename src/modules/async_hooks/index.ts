import { AsyncResource } from './resource';
import { type Hook, scope } from './scope';
import { AsyncLocalStorage } from './storage';

export { AsyncLocalStorage, AsyncResource };
export default {
  AsyncLocalStorage,
  AsyncResource,
  createHook: (callbacks: Hook): object => require('#async_hooks/hooks').createHook(callbacks),
  executionAsyncId: (): number => scope.current.id,
  triggerAsyncId: (): number => scope.current.trigger,
  executionAsyncResource: (): object => scope.current.resource,
};

// Which asynchronous resource is running, and the hooks that are told of each.

export interface Identity {
  id: number;
  trigger: number;
  resource: object;
}

export type HookName = 'init' | 'before' | 'after' | 'destroy' | 'promiseResolve';
export type Hook = Partial<Record<HookName, AnyFunction>> & { trackPromises?: boolean };

/** The program's own, outside every callback. */
export const ROOT: Identity = { id: 1, trigger: 0, resource: {} };

export const scope = {
  current: ROOT,
  lastId: 1,
  isAskedFor: false,
  /** Replaced, never changed. */
  hooks: [] as Hook[],
};

export function emit(name: HookName, ...args: unknown[]): void {
  for (const hook of scope.hooks) {
    try {
      hook[name]?.(...args);
    } catch (error) {
      // As on Node it is fatal: the hooks' own books can no longer be trusted.
      require('#process/output').writeDescriptor(
        2,
        `${(error as Error)?.stack ?? `Error: ${String(error)}`}\n`,
      );
      process.exit(1);
    }
  }
}

export function identify(type: string, resource: object, trigger = scope.current.id): Identity {
  const identity = { id: ++scope.lastId, trigger, resource };
  if (scope.hooks.length > 0) emit('init', identity.id, type, trigger, resource);
  return identity;
}

/** Returns what was current, for `leave`. */
export function enter(identity: Identity): Identity {
  const outer = scope.current;
  scope.current = identity;
  if (scope.hooks.length > 0) emit('before', identity.id);
  return outer;
}

export function leave(identity: Identity, outer: Identity): void {
  if (scope.hooks.length > 0) emit('after', identity.id);
  scope.current = outer;
}

const collected = new FinalizationRegistry<number>((id) => emit('destroy', id));

export function destroyWhenCollected({ resource, id }: Identity): void {
  if (scope.hooks.some((hook) => hook.destroy)) collected.register(resource, id, resource);
}

const destroyed: number[] = [];

/** Runs in the next turn, or as the loop ends: it must not keep the loop alive. */
export function reportDestroyed(): void {
  for (const id of destroyed) emit('destroy', id); // A hook may add more.
  destroyed.length = 0;
}

export function destroy({ resource, id }: Identity): void {
  if (!scope.hooks.some((hook) => hook.destroy)) return;
  collected.unregister(resource);
  if (destroyed.push(id) > 1) return;
  require('#async_hooks/hooks').untracked(() =>
    require('#timers/index').setImmediate(reportDestroyed).unref(),
  );
}

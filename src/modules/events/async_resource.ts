import { AsyncResource } from '#async_hooks/index';
import { checkString } from '#internal/arguments';
import { type EmitterOptions, EventEmitter, type EventName } from './emitter';

class EventEmitterReferencingAsyncResource extends AsyncResource {
  readonly #emitter: EventEmitter;

  constructor(emitter: EventEmitter, name: string, options?: object) {
    super(name, options);
    this.#emitter = emitter;
  }

  get eventEmitter(): EventEmitter {
    return this.#emitter;
  }
}

export class EventEmitterAsyncResource extends EventEmitter {
  readonly #resource: EventEmitterReferencingAsyncResource;

  constructor(given: string | (EmitterOptions & { name?: string }) | undefined = undefined) {
    const options = typeof given === 'string' ? { name: given } : given;
    if (new.target === EventEmitterAsyncResource) checkString(options?.name, 'options.name');
    super(options);
    const name = options?.name || new.target.name;
    this.#resource = new EventEmitterReferencingAsyncResource(this, name, options);
  }

  override emit(name: EventName, ...args: unknown[]): boolean {
    return this.#resource.runInAsyncScope(super.emit, this, name, ...args) as boolean;
  }

  emitDestroy(): void {
    this.#resource.emitDestroy();
  }

  get asyncId(): number {
    return this.#resource.asyncId();
  }

  get triggerAsyncId(): number {
    return this.#resource.triggerAsyncId();
  }

  get asyncResource(): AsyncResource {
    return this.#resource;
  }
}

// Runs inside a context of vm's, so that its ports, events and errors are that context's objects.
// Such a context has no EventTarget: a port has `onmessage` and `onmessageerror`, and is started by
// hand.
import * as binding from '#binding/port';
import { kClone, kTransfer } from '#internal/cloning';
import { handleOf, postFrom, type Receiver, refusedConstruction } from './port';
import { kHandle } from './transfer';

type ExceptionClass = Units['#event_target/dom_exception']['DOMException'];

export interface ContextPorts {
  wrap(handles: binding.PortHandle[]): object[];
  deliver(port: object, data: unknown, ports: object[] | undefined, failed: boolean): void;
}

/** Each port that is made is entered in `owners`. */
export function definePorts(
  DOMException: ExceptionClass,
  owners: WeakMap<object, ContextPorts>,
): ContextPorts {
  /** The runtime's own errors are the main context's. What a script threw is left as it is. */
  function ownError(thrown: unknown): unknown {
    const { name, message, code } = Object(thrown);
    if (thrown instanceof require('#event_target/dom_exception').DOMException)
      return new DOMException(message, name);
    if (thrown instanceof Error || !String(code).startsWith('ERR_')) return thrown;
    return Object.assign(new (name === 'TypeError' ? TypeError : Error)(message), { code });
  }

  class MessagePort {
    declare [kHandle]: binding.PortHandle;

    constructor() {
      throw ownError(refusedConstruction());
    }

    postMessage(...args: unknown[]): boolean {
      try {
        return postFrom(this, args.length, args[0], args[1]);
      } catch (error) {
        throw ownError(error);
      }
    }

    start(): void {
      binding.setStarted(handleOf(this), true);
    }

    close(): void {
      binding.close(handleOf(this));
    }

    ref(): void {
      binding.setHeld(handleOf(this), true);
    }

    unref(): void {
      binding.setHeld(handleOf(this), false);
    }

    hasRef(): boolean {
      return binding.isHeld(handleOf(this)) === true;
    }
  }
  Object.defineProperties(MessagePort.prototype, { [kClone]: {}, [kTransfer]: {} });

  function wrapOne(handle: binding.PortHandle): Receiver {
    const port = Object.create(MessagePort.prototype, { [kHandle]: { value: handle } });
    owners.set(port, ports);
    binding.attach(handle, port);
    binding.setHeld(handle, true);
    return port;
  }

  const ports: ContextPorts = {
    wrap: (handles) => Array.from(handles, wrapOne),
    deliver(target, value, arrived, failed) {
      const type = failed ? 'messageerror' : 'message';
      const listener = Reflect.get(target, `on${type}`);
      if (typeof listener !== 'function') return;
      const data = failed ? ownError(value) : value;
      listener.call(target, { data, target, type, ports: arrived ?? [] });
    },
  };
  return ports;
}

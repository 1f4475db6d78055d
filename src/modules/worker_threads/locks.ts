// The Web Locks API, which all threads of the process share.
import * as binding from '#binding/locks';
import { channel } from '#diagnostics_channel/index';
import { DOMException } from '#event_target/dom_exception';
import { addAbortListener } from '#events/abort_listener';
import { type AbortSignalLike, checkAbortSignal, checkFunction } from '#internal/arguments';
import { illegalConstructor, typeError } from '#internal/errors';
import { exposeInterface } from '#internal/web_interface';
import { identity } from './identity';

interface Wish {
  name: string;
  mode: string;
  ifAvailable: boolean;
  steal: boolean;
  signal: AbortSignalLike | undefined;
}

const MAKING = Symbol('making');
const [started, granted, missed, ended] = ['start', 'grant', 'miss', 'end'].map((stage) =>
  channel(`locks.request.${stage}`),
);

class Lock {
  readonly #wish: Wish;

  constructor(key: symbol, wish: Wish) {
    if (key !== MAKING) throw illegalConstructor();
    this.#wish = wish;
  }

  get name(): string {
    return this.#wish.name;
  }

  get mode(): string {
    return this.#wish.mode;
  }
}
exposeInterface(Lock);

function checkedWish(name: string, options: unknown): Wish {
  if (options != null && Object(options) !== options)
    throw typeError('ERR_INVALID_ARG_TYPE', 'Value cannot be converted to a dictionary');
  const { mode: given = 'exclusive', ifAvailable, steal, signal } = Object(options);
  const mode = `${given}`;
  if (mode !== 'exclusive' && mode !== 'shared') {
    const message = `mode '${mode}' is not a valid enum value of type LockMode.`;
    throw typeError('ERR_INVALID_ARG_VALUE', message);
  }
  checkAbortSignal(signal, 'options.signal');
  if (signal?.aborted) throw signal.reason;
  const conflict =
    (name.startsWith('-') && 'Lock name may not start with hyphen') ||
    (ifAvailable && steal && 'ifAvailable and steal are mutually exclusive') ||
    (steal && mode === 'shared' && 'mode: "shared" and steal are mutually exclusive') ||
    (signal && (steal || ifAvailable) && 'signal cannot be used with steal or ifAvailable');
  if (conflict) throw new DOMException(conflict, 'NotSupportedError');
  return { name, mode, ifAvailable: Boolean(ifAvailable), steal: Boolean(steal), signal };
}

function hold(wish: Wish, callback: AnyFunction): Promise<unknown> {
  const { name, mode, ifAvailable, steal, signal } = wish;
  const { promise, resolve, reject } = Promise.withResolvers();
  const manner = steal ? binding.STEAL : ifAvailable ? binding.IF_AVAILABLE : binding.WAIT;
  const listening = signal && addAbortListener(signal, () => reject(signal.reason));
  started.publish({ name, mode });
  const request = binding.request(name, mode === 'shared', identity.threadId, manner, (event) => {
    listening?.[Symbol.dispose]();
    if (event === binding.STOLEN) {
      reject(new DOMException('The operation was aborted', 'AbortError'));
      return;
    }
    const lock = event === binding.GRANTED ? new Lock(MAKING, wish) : null;
    (lock ? granted : missed).publish({ name, mode });
    Promise.try(callback, lock).then(resolve, reject);
  });
  const finish = (error?: unknown) => {
    request.withdraw();
    ended.publish({ name, mode, ifAvailable, steal, error });
  };
  promise.then(() => finish(), finish);
  return promise;
}

class LockManager {
  constructor(key: symbol) {
    if (key !== MAKING) throw illegalConstructor();
  }

  async request(name: unknown, second?: unknown, third?: unknown): Promise<unknown> {
    const [options, callback] = third === undefined ? [undefined, second] : [second, third];
    checkFunction(callback, 'callback');
    return hold(checkedWish(`${name}`, options), callback);
  }

  async query(): Promise<{ held: object[]; pending: object[] }> {
    const state = { held: [] as object[], pending: [] as object[] };
    for (const [name, isShared, threadId, isHeld] of binding.claims()) {
      const [mode, clientId] = [
        isShared ? 'shared' : 'exclusive',
        `node-${process.pid}-${threadId}`,
      ];
      state[isHeld ? 'held' : 'pending'].push({ name, mode, clientId });
    }
    return state;
  }
}
exposeInterface(LockManager);

export const locks = new LockManager(MAKING);

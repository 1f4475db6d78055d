import { trustedEvent } from '#event_target/event';
import {
  defineEventHandler,
  EventTarget,
  kListenerAdded,
  kListenerRemoved,
  ownRegistry,
} from '#event_target/index';
import {
  exposeInterface,
  type InspectOptions,
  isObject,
  inspectAs,
  INSPECT,
} from '#internal/web_interface';
import { checkUint32 } from '#internal/arguments';
import { illegalConstructor, invalidArgType, invalidThis, typeError } from '#internal/errors';
import { clearTimeout, setUnrefTimeout } from '#timers/index';

/** How a timer or a source reaches a signal: weakly, unless someone would notice its abort. */
interface Link {
  weak: WeakRef<AbortSignal>;
  strong?: AbortSignal;
}

/** By their `weak`, which a clean-up can hold without keeping the signal. */
type Followers = Map<Link['weak'], Link>;

interface SignalState {
  isAborted: boolean;
  reason: unknown;
  link?: Link;
  /** For the result of `any`: the signals that it follows, none of them such a result itself. */
  sources?: AbortSignal[];
  followers?: Followers;
}

const CONSTRUCT = Symbol('construct');
const collected = new FinalizationRegistry<() => void>((cleanUp) => cleanUp());
let readState: (value: unknown) => SignalState | undefined;

function stateOf(signal: unknown): SignalState {
  const state = readState(signal);
  if (!state) throw invalidThis('AbortSignal');
  return state;
}

function domException(message: string, name: string): Error {
  return new (require('#event_target/dom_exception').DOMException)(message, name);
}

const defaultReason = () => domException('This operation was aborted', 'AbortError');

function updateLink(signal: AbortSignal): void {
  const { link, followers, isAborted } = stateOf(signal);
  if (!link) return;
  const isObserved = ownRegistry(signal).count('abort') > 0 || Boolean(followers?.size);
  link.strong = isObserved && !isAborted ? signal : undefined;
}

function abortSignal(signal: AbortSignal, reason: unknown): void {
  if (stateOf(signal).isAborted) return;
  const links = [...(stateOf(signal).followers?.values() ?? [])];
  // All are marked before any listener runs.
  const affected = [signal, ...links.map((link) => link.weak.deref())].filter(
    (each): each is AbortSignal => {
      if (!each || stateOf(each).isAborted) return false;
      const state = Object.assign(stateOf(each), { isAborted: true, reason, followers: undefined });
      for (const source of state.sources ?? [])
        stateOf(source).followers?.delete((state.link as Link).weak);
      updateLink(each);
      return true;
    },
  );
  for (const each of affected) each.dispatchEvent(trustedEvent('abort'));
}

function linkTo(signal: AbortSignal): Link {
  stateOf(signal).link = { weak: new WeakRef(signal) };
  return stateOf(signal).link as Link;
}

// Clean-ups are made apart from their callers, so that no closure holds the signal.
function startTimer(link: Link, delay: number): () => void {
  const timer = setUnrefTimeout(() => {
    const signal = link.weak.deref();
    if (signal)
      abortSignal(signal, domException('The operation was aborted due to timeout', 'TimeoutError'));
  }, delay);
  return () => clearTimeout(timer);
}

function follow(link: Link, source: AbortSignal): () => void {
  const state = stateOf(source);
  const followers = state.followers ?? new Map();
  state.followers = followers.set(link.weak, link);
  updateLink(source);
  return unfollower(new WeakRef(followers), link.weak);
}

function unfollower(followers: WeakRef<Followers>, key: Link['weak']): () => void {
  return () => followers.deref()?.delete(key);
}

export class AbortSignal extends EventTarget {
  readonly #state: SignalState = { isAborted: false, reason: undefined };
  declare onabort: AnyFunction | null;

  static {
    readState = (value) => (isObject(value) && #state in value ? value.#state : undefined);
  }

  constructor(key: unknown = undefined) {
    if (key !== CONSTRUCT) throw illegalConstructor();
    super();
    ownRegistry(this).limit = 0;
  }

  static abort(reason: unknown = defaultReason()): AbortSignal {
    const signal = new AbortSignal(CONSTRUCT);
    Object.assign(signal.#state, { isAborted: true, reason });
    return signal;
  }

  static timeout(delay: number): AbortSignal {
    checkUint32(delay, 'delay');
    const signal = new AbortSignal(CONSTRUCT);
    collected.register(signal, startTimer(linkTo(signal), delay));
    return signal;
  }

  static any(signals: Iterable<unknown>): AbortSignal {
    if (typeof signals !== 'object' || typeof signals?.[Symbol.iterator] !== 'function') {
      throw typeError('ERR_INVALID_ARG_TYPE', 'signals cannot be converted to sequence.');
    }
    const given = Array.from(signals, (each, index) => {
      if (readState(each)) return each as AbortSignal;
      throw typeError('ERR_INVALID_ARG_TYPE', `signals[${index}] is not of type AbortSignal.`);
    });
    const aborted = given.find((each) => each.#state.isAborted);
    if (aborted) return AbortSignal.abort(aborted.#state.reason);
    const signal = new AbortSignal(CONSTRUCT);
    const link = linkTo(signal);
    const sources: AbortSignal[] = [];
    for (const each of given) {
      for (const source of each.#state.sources ?? [each]) {
        if (source.#state.followers?.has(link.weak)) continue;
        sources.push(source);
        collected.register(signal, follow(link, source));
      }
    }
    signal.#state.sources = sources;
    return signal;
  }

  get aborted(): boolean {
    return stateOf(this).isAborted;
  }

  get reason(): unknown {
    return stateOf(this).reason;
  }

  throwIfAborted(): void {
    if (stateOf(this).isAborted) throw this.#state.reason;
  }

  override [kListenerAdded](): void {
    updateLink(this);
  }

  override [kListenerRemoved](): void {
    updateLink(this);
  }

  override [INSPECT](depth: number, options: InspectOptions): string {
    return inspectAs(this.constructor.name, { aborted: this.aborted }, depth, options);
  }
}
exposeInterface(AbortSignal);
defineEventHandler(AbortSignal.prototype, 'abort');

export class AbortController {
  #signal: AbortSignal | undefined;

  get signal(): AbortSignal {
    this.#signal ??= new AbortSignal(CONSTRUCT);
    return this.#signal;
  }

  abort(reason: unknown = undefined): void {
    this.#signal ??= new AbortSignal(CONSTRUCT);
    if (this.#signal.aborted) return;
    abortSignal(this.#signal, reason === undefined ? defaultReason() : reason);
  }

  [INSPECT](depth: number, options: InspectOptions): string {
    return inspectAs(this.constructor.name, { signal: this.signal }, depth, options);
  }
}
exposeInterface(AbortController);

export function transferableAbortSignal(signal: AbortSignal): AbortSignal {
  if (!readState(signal)) throw invalidArgType('signal', 'AbortSignal', signal);
  require('#abort/transfer').makeTransferable(signal);
  return signal;
}

export function transferableAbortController(): AbortController {
  const controller = new AbortController();
  transferableAbortSignal(controller.signal);
  return controller;
}

// `node:domain`. The domains that have been entered are part of the async context, so callbacks
// inherit them as they do an AsyncLocalStorage's store.
import { AsyncLocalStorage } from '#async_hooks/index';
import { EventEmitter, type EventName } from '#events/emitter';
import { codedError } from '#internal/errors';

type Member = { domain?: Domain | null };

const entered = new AsyncLocalStorage<readonly Domain[]>();
const stack = (): readonly Domain[] => entered.getStore() ?? [];
const active = (): Domain | undefined => stack().at(-1);

/** As on Node, an error that a domain has handled leaves `process.domain` null. */
let isCleared = false;

function setDomain(target: object, value: Domain | null): void {
  Object.defineProperty(target, 'domain', { value, writable: true, configurable: true });
}

function annotate(error: unknown, domain: Domain, details: object): void {
  if (Object(error) !== error || !Object.isExtensible(error)) return;
  setDomain(error as object, domain);
  Object.assign(error as object, details);
}

/** A domain's 'error' listeners run outside it, so that their own errors go to the one around it. */
function emitOutside(domain: Domain, error: unknown): boolean {
  const domains = stack();
  entered.enterWith(domains.slice(0, domains.findLastIndex((other) => other !== domain) + 1));
  return domain.emit('error', error);
}

class Domain extends EventEmitter {
  declare domain: Domain | null;
  members: Member[] = [];

  enter(): void {
    isCleared = false;
    entered.enterWith([...stack(), this]);
  }

  /** Leaves those that were entered inside it too. */
  exit(): void {
    const index = stack().lastIndexOf(this);
    if (index >= 0) entered.enterWith(stack().slice(0, index));
  }

  add(member: Member): void {
    if (member.domain === this) return;
    member.domain?.remove(member);
    for (let outer: Member | null | undefined = this; outer; outer = outer.domain) {
      if (outer === member) return;
    }
    setDomain(member, this);
    this.members.push(member);
    // A timer's callback is not an event.
    const timer = member as { _onTimeout?: AnyFunction };
    if (typeof timer._onTimeout === 'function' && !(member instanceof EventEmitter)) {
      timer._onTimeout = this.bind(timer._onTimeout);
    }
  }

  remove(member: Member): void {
    member.domain = null;
    this.members = this.members.filter((other) => other !== member);
  }

  run(fn: AnyFunction, ...args: unknown[]): unknown {
    return runIn(this, fn, this, args);
  }

  bind(callback: AnyFunction): AnyFunction {
    const domain = this;
    function runBound(this: unknown, ...args: unknown[]): unknown {
      return runIn(domain, callback, this, args);
    }
    setDomain(runBound, this);
    return runBound;
  }

  intercept(callback: AnyFunction): AnyFunction {
    const domain = this;
    return function runIntercepted(this: unknown, error: unknown, ...args: unknown[]): unknown {
      if (!(error instanceof Error)) return runIn(domain, callback, this, args);
      annotate(error, domain, { domainBound: callback, domainThrown: false });
      domain.emit('error', error);
      return undefined;
    };
  }
}

/** A throw leaves the domain entered, which is how the uncaught error finds it. */
function runIn(domain: Domain, fn: AnyFunction, receiver: unknown, args: unknown[]): unknown {
  domain.enter();
  const result = Reflect.apply(fn, receiver, args);
  domain.exit();
  return result;
}

const offerToProcess = process._fatalException;

process._fatalException = function offerToDomain(error: unknown, fromPromise: boolean): boolean {
  const domain = stack().findLast((each) => each.listenerCount('error') > 0);
  if (!domain) {
    entered.enterWith([]);
    return offerToProcess(error, fromPromise);
  }
  process.emit(
    'uncaughtExceptionMonitor',
    error,
    fromPromise ? 'unhandledRejection' : 'uncaughtException',
  );
  annotate(error, active() as Domain, { domainThrown: true });
  entered.enterWith(stack().slice(0, stack().lastIndexOf(domain)));
  try {
    emitOutside(domain, error);
  } catch (second) {
    if (stack().length > 0 || process.listenerCount('uncaughtException') > 0)
      return offerToDomain(second, false);
    throw second;
  }
  entered.enterWith([]);
  isCleared = true;
  return true;
};

const { init } = EventEmitter;
const { emit } = EventEmitter.prototype;

EventEmitter.init = function initInDomain(options) {
  setDomain(this, this instanceof Domain ? null : (active() ?? null));
  init.call(this, options);
};

EventEmitter.prototype.emit = function emitInDomain(name: EventName, ...args: unknown[]): boolean {
  const { domain } = this as Member;
  const isError = name === 'error';
  if (!domain || this === process || (isError && this.listenerCount(name) > 0))
    return emit.call(this, name, ...args);
  if (!isError) return runIn(domain, emit, this, [name, ...args]) as boolean;
  const error = args[0] || codedError(Error, 'ERR_UNHANDLED_ERROR', 'Unhandled error.');
  annotate(error, domain, { domainEmitter: this, domainThrown: false });
  const domains = stack();
  emitOutside(domain, error);
  entered.enterWith(domains);
  return false;
};

Object.assign(EventEmitter, { usingDomains: true });
Object.defineProperty(process, 'domain', {
  enumerable: true,
  configurable: true,
  get: () => active() ?? (entered.getStore() && !isCleared ? undefined : null),
  set: (domain) => entered.enterWith(domain ? [domain] : []),
});

const create = (): Domain => new Domain();

export default {
  Domain,
  create,
  createDomain: create,
  get active(): Domain | null {
    return active() ?? null;
  },
  get _stack(): readonly Domain[] {
    return stack();
  },
};

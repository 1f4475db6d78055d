import { type HostDescription, kClone } from '#internal/cloning';
import { invalidThis } from '#internal/errors';
import { defineConstants, exposeInterface } from '#internal/web_interface';

// The legacy codes count from 1. A name that the standard has dropped is in brackets.
const LEGACY = `IndexSize (DOMStringSize) HierarchyRequest WrongDocument InvalidCharacter
  (NoDataAllowed) NoModificationAllowed NotFound NotSupported InUseAttribute InvalidState Syntax
  InvalidModification Namespace InvalidAccess (Validation) TypeMismatch Security Network Abort
  URLMismatch QuotaExceeded Timeout InvalidNodeType DataClone`.split(/\s+/);

function constantName(name: string): string {
  const words = name.replace(/[()]/g, '').replace('InUse', 'Inuse').replace('URL', 'Url');
  return `${words.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toUpperCase()}_ERR`;
}

export class DOMException extends Error {
  readonly #message: string;
  readonly #name: string;

  constructor(
    message: unknown = '',
    options: string | { name?: unknown; cause?: unknown } = 'Error',
  ) {
    super();
    this.#message = `${message}`;
    if (options === null || typeof options !== 'object') {
      this.#name = `${options}`;
    } else {
      this.#name = `${options.name ?? 'Error'}`;
      const { cause: value } = options;
      if ('cause' in options)
        Object.defineProperty(this, 'cause', { value, writable: true, configurable: true });
    }
  }

  static #checked(value: DOMException): DOMException {
    if (#name in Object(value)) return value;
    throw invalidThis('DOMException');
  }

  override get name(): string {
    return DOMException.#checked(this).#name;
  }

  override get message(): string {
    return DOMException.#checked(this).#message;
  }

  [kClone](): HostDescription {
    const data = { message: this.#message, name: this.#name, stack: this.stack };
    return { unit: '#event_target/dom_exception', reviver: 'reviveException', data };
  }

  get code(): number {
    const name = DOMException.#checked(this).#name;
    return LEGACY.findIndex((legacy) => `${legacy}Error` === name) + 1;
  }
}
exposeInterface(DOMException);
defineConstants(
  DOMException,
  LEGACY.map((name, index) => [constantName(name), index + 1]),
);

export const reviveException = ({ message, name, stack }: Error): DOMException =>
  Object.assign(new DOMException(message, name), { stack });

export class QuotaExceededError extends DOMException {
  readonly #quota: number | null;
  readonly #requested: number | null;

  constructor(message: unknown = '', options: { quota?: number; requested?: number } | null = {}) {
    super(message, 'QuotaExceededError');
    this.#quota = amountOf(options?.quota, 'quota');
    this.#requested = amountOf(options?.requested, 'requested');
    if ((this.#requested ?? Infinity) < (this.#quota ?? 0)) {
      throw new RangeError('options.requested must not be less than options.quota');
    }
  }

  get quota(): number | null {
    return this.#quota;
  }

  get requested(): number | null {
    return this.#requested;
  }
}
exposeInterface(QuotaExceededError);

function amountOf(value: unknown, name: string): number | null {
  if (value === undefined) return null;
  const amount = Number(value);
  if (!Number.isFinite(amount)) throw new TypeError(`options.${name} is not a finite number`);
  if (amount < 0) throw new RangeError(`options.${name} must not be negative`);
  return amount;
}

import { millisecondsSinceStart } from '#binding/process';
import { checkObject } from '#internal/arguments';
import { invalidThis, missingArgs } from '#internal/errors';
import type { EventTarget } from './index';
import {
  defineConstants,
  exposeInterface,
  type InspectOptions,
  isObject,
  inspectAs,
  INSPECT,
} from '#internal/web_interface';

export interface EventInit {
  bubbles?: boolean;
  cancelable?: boolean;
  composed?: boolean;
}

interface EventState extends Required<EventInit> {
  type: string;
  timeStamp: number;
  target: EventTarget | null;
  isDispatching: boolean;
  isTrusted: boolean;
  isCanceled: boolean;
  isStopped: boolean;
  skipsOtherListeners: boolean;
  inPassiveListener: boolean;
}

let readState: (value: unknown) => EventState | undefined;

/** Undefined for anything but an Event. */
export const findEventState = (value: unknown): EventState | undefined => readState(value);

function stateOf(event: unknown): EventState {
  const state = readState(event);
  if (!state) throw invalidThis('Event');
  return state;
}

export const isPrevented = (state: EventState): boolean => state.isCanceled && state.cancelable;

function cancel(state: EventState): void {
  if (state.cancelable && !state.inPassiveListener) state.isCanceled = true;
}

const PHASES = ['NONE', 'CAPTURING_PHASE', 'AT_TARGET', 'BUBBLING_PHASE'];

export class Event {
  readonly #state: EventState;

  static {
    readState = (value) => (isObject(value) && #state in value ? value.#state : undefined);
  }

  constructor(type: string, options: EventInit | null | undefined = undefined) {
    if (arguments.length === 0) throw missingArgs('type');
    if (options != null) checkObject(options, 'options');
    this.#state = {
      type: `${type}`,
      bubbles: Boolean(options?.bubbles),
      cancelable: Boolean(options?.cancelable),
      composed: Boolean(options?.composed),
      timeStamp: millisecondsSinceStart(),
      target: null,
      isDispatching: false,
      isTrusted: false,
      isCanceled: false,
      isStopped: false,
      skipsOtherListeners: false,
      inPassiveListener: false,
    };
  }

  initEvent(type: string, bubbles = false, cancelable = false): void {
    if (arguments.length === 0) throw missingArgs('type');
    const state = stateOf(this);
    if (state.isDispatching) return;
    Object.assign(state, {
      type: `${type}`,
      bubbles: Boolean(bubbles),
      cancelable: Boolean(cancelable),
    });
  }

  stopImmediatePropagation(): void {
    const state = stateOf(this);
    state.isStopped = state.skipsOtherListeners = true;
  }

  stopPropagation(): void {
    stateOf(this).isStopped = true;
  }

  preventDefault(): void {
    cancel(stateOf(this));
  }

  composedPath(): EventTarget[] {
    const { isDispatching, target } = stateOf(this);
    return isDispatching && target ? [target] : [];
  }

  get target(): EventTarget | null {
    return stateOf(this).target;
  }

  get currentTarget(): EventTarget | null {
    return stateOf(this).isDispatching ? this.#state.target : null;
  }

  get srcElement(): EventTarget | null {
    return stateOf(this).target;
  }

  get type(): string {
    return stateOf(this).type;
  }

  get cancelable(): boolean {
    return stateOf(this).cancelable;
  }

  get defaultPrevented(): boolean {
    return isPrevented(stateOf(this));
  }

  get timeStamp(): number {
    return stateOf(this).timeStamp;
  }

  get returnValue(): boolean {
    return !isPrevented(stateOf(this));
  }

  set returnValue(proceeds: boolean) {
    if (!proceeds) cancel(stateOf(this));
  }

  get bubbles(): boolean {
    return stateOf(this).bubbles;
  }

  get composed(): boolean {
    return stateOf(this).composed;
  }

  get eventPhase(): number {
    return PHASES.indexOf(stateOf(this).isDispatching ? 'AT_TARGET' : 'NONE');
  }

  get cancelBubble(): boolean {
    return stateOf(this).isStopped;
  }

  set cancelBubble(stops: boolean) {
    stateOf(this).isStopped ||= Boolean(stops);
  }

  get isTrusted(): boolean {
    return stateOf(this).isTrusted;
  }

  [INSPECT](depth: number, options: InspectOptions): string {
    const state = stateOf(this);
    const { type, cancelable, timeStamp } = state;
    const defaultPrevented = isPrevented(state);
    const { name } = this.constructor;
    if (depth < 0) return name;
    return inspectAs(name, { type, defaultPrevented, cancelable, timeStamp }, depth, options);
  }
}
exposeInterface(Event);
defineConstants(
  Event,
  PHASES.map((name, value) => [name, value]),
);
Object.defineProperty(Event.prototype, 'isTrusted', { configurable: false });

/** An event that the runtime itself fires. */
export function trustedEvent(type: string): Event {
  const event = new Event(type);
  stateOf(event).isTrusted = true;
  return event;
}

export class CustomEvent extends Event {
  readonly #detail: unknown;

  constructor(type: string, options: (EventInit & { detail?: unknown }) | undefined = undefined) {
    if (arguments.length === 0) throw missingArgs('type');
    super(type, options);
    this.#detail = options?.detail ?? null;
  }

  get detail(): unknown {
    if (#detail in Object(this)) return this.#detail;
    throw invalidThis('CustomEvent');
  }
}
exposeInterface(CustomEvent);

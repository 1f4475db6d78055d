import { callableClass } from '#internal/callable_class';
import { defineLazy } from '#internal/lazy';
import { clearLine, clearScreenDown, cursorTo, moveCursor } from './cursor';
import { type Completion, Editor, kComplete } from './editor';
import { emitKeypressEvents } from './keypress';
import { askUnlessAborted, promiseAnswer, type QuestionOptions } from './question';
import { setUp } from './setup';

class InterfaceMembers extends Editor {
  question(query: string, options?: unknown, callback?: unknown): void {
    const onAnswer = typeof options === 'function' ? options : callback;
    if (typeof onAnswer !== 'function') return;
    askUnlessAborted(this, query, options as QuestionOptions, onAnswer as AnyFunction);
  }

  override [kComplete](
    text: string,
    done: (error: unknown, completion?: Completion) => void,
  ): void {
    if (this.completer?.length === 2) this.completer(text, done);
    else done(null, this.completer?.(text));
  }
}
Object.assign(InterfaceMembers.prototype.question, {
  [Symbol.for('nodejs.util.promisify.custom')]: function question(
    this: Editor,
    query: string,
    options?: QuestionOptions,
  ) {
    return promiseAnswer.call(this, query, options);
  },
});

const Interface = callableClass(function Interface(
  this: InterfaceMembers,
  ...args: unknown[]
): unknown {
  if (!(this instanceof Interface)) return Reflect.construct(Interface, args);
  setUp(this, args);
  return undefined;
}, InterfaceMembers);

const createInterface = (...args: unknown[]): InterfaceMembers => new Interface(...args);

const readline = {
  Interface,
  clearLine,
  clearScreenDown,
  createInterface,
  cursorTo,
  emitKeypressEvents,
  moveCursor,
};
defineLazy(readline, 'promises', () => require('#readline/promises').default);

export default readline;

import { checkBoolean, checkInteger } from '#internal/arguments';
import { invalidArgType } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { isWritable } from '#stream/kinds';
import {
  CLEAR_SCREEN_DOWN,
  clearLineCode,
  cursorToCode,
  moveCursorCode,
  type Output,
} from './cursor';
import { type Completion, Editor, kComplete } from './editor';
import { promiseAnswer, type QuestionOptions } from './question';
import { setUp } from './setup';

class Interface extends Editor {
  constructor(...args: unknown[]) {
    super();
    setUp(this, args);
  }

  question(query: string, options?: QuestionOptions): Promise<string> {
    return promiseAnswer.call(this, query, options);
  }

  override [kComplete](
    text: string,
    done: (error: unknown, completion?: Completion) => void,
  ): void {
    Promise.try(() => this.completer?.(text)).then((completion) => done(null, completion), done);
  }
}

/** Cursor movements, which are written together by `commit`. */
class Readline {
  readonly #stream: Output;
  readonly #commitsItself: boolean;
  #pending = '';

  constructor(stream: Output, options: { autoCommit?: boolean } | undefined = undefined) {
    if (!isWritable(stream)) throw invalidArgType('stream', 'Writable', stream);
    const autoCommit = options?.autoCommit ?? false;
    checkBoolean(autoCommit, 'options.autoCommit');
    this.#stream = stream;
    this.#commitsItself = autoCommit;
  }

  #add(code: string): this {
    if (this.#commitsItself) nextTick(() => this.#stream.write(code));
    else this.#pending += code;
    return this;
  }

  cursorTo(x: number, y: number | undefined = undefined): this {
    checkInteger(x, 'x');
    if (y != null) checkInteger(y, 'y');
    return this.#add(cursorToCode(x, y));
  }

  moveCursor(dx: number, dy: number): this {
    if (!dx && !dy) return this;
    checkInteger(dx, 'dx');
    checkInteger(dy, 'dy');
    return this.#add(moveCursorCode(dx, dy));
  }

  clearLine(direction: number): this {
    checkInteger(direction, 'dir', -1, 1);
    return this.#add(clearLineCode(direction));
  }

  clearScreenDown(): this {
    return this.#add(CLEAR_SCREEN_DOWN);
  }

  commit(): Promise<unknown> {
    const codes = this.#pending;
    this.#pending = '';
    return new Promise((resolve) => this.#stream.write(codes, resolve));
  }

  rollback(): this {
    this.#pending = '';
    return this;
  }
}

const createInterface = (...args: unknown[]): Interface => new Interface(...args);

export default { Interface, Readline, createInterface };

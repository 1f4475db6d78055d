// What every readline interface does: lines, prompts and questions. editor.ts adds a terminal's
// editing. Packages call and replace the methods that begin with an underscore, so all that is
// done goes through them.
import { EventEmitter } from '#events/emitter';
import { checkString } from '#internal/arguments';
import { plainError } from '#internal/errors';
import type { Readable } from '#stream/readable';
import type { StringDecoder } from '#string_decoder/index';
import { clearScreenDown, cursorTo, moveCursor, type Output } from './cursor';
import type { Key } from './keypress';
import { type Position, positionAfter } from './layout';

export type Input = Readable & { isRaw?: boolean; setRawMode?(isRaw: boolean): unknown };
export type Screen = Output & EventEmitter & { columns?: number; isTTY?: boolean };

export const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/;
const UNUSUAL_BREAKS = ['\r', '\u2028', '\u2029'];
export const isDumbTerminal = (): boolean => process.env.TERM === 'dumb';

export function checkOpen(reader: LineReader): void {
  if (reader.closed) throw plainError('ERR_USE_AFTER_CLOSE', 'readline was closed');
}

/** Whether a newline now is only the second half of a "\r\n". */
export function followsReturn(reader: LineReader): boolean {
  const since = reader._sawReturnAt;
  reader._sawReturnAt = 0;
  return since !== 0 && Date.now() - since <= reader.crlfDelay;
}

export function ask(reader: LineReader, query: string, onAnswer: (answer: string) => void): void {
  checkOpen(reader);
  if (!reader._questionCallback) {
    reader._oldPrompt = reader._prompt;
    reader.setPrompt(query);
    reader._questionCallback = onAnswer;
  }
  reader.prompt();
}

/** Returns what was waiting for the answer. */
export function endQuestion(reader: LineReader): ((answer: string) => void) | null {
  const onAnswer = reader._questionCallback;
  reader._questionCallback = null;
  if (onAnswer) reader.setPrompt(reader._oldPrompt);
  return onAnswer;
}

const iterators = new WeakMap<object, AsyncIterableIterator<string>>();

export abstract class LineReader extends EventEmitter {
  declare input: Input;
  declare output: Screen | null | undefined;
  declare terminal: boolean;
  declare line: string;
  declare cursor: number;
  declare prevRows: number;
  declare paused: boolean;
  declare closed: boolean;
  declare crlfDelay: number;
  declare tabSize: number;
  declare _prompt: string;
  declare _oldPrompt: string;
  declare _questionCallback: ((answer: string) => void) | null;
  declare _decoder: InstanceType<typeof StringDecoder>;
  /** The start of a line whose end has not arrived. */
  declare _line_buffer: string;
  declare _sawReturnAt: number;

  abstract _ttyWrite(text: unknown, key?: Key | null): void;

  get columns(): number {
    return this.output?.columns || Infinity;
  }

  setPrompt(prompt: string): void {
    this._prompt = prompt;
  }

  getPrompt(): string {
    return this._prompt;
  }

  prompt(preserveCursor?: boolean): void {
    if (this.paused) this.resume();
    if (!this.terminal || isDumbTerminal()) {
      this._writeToOutput(this._prompt);
      return;
    }
    if (!preserveCursor) this.cursor = 0;
    this._refreshLine();
  }

  pause(): this | undefined {
    checkOpen(this);
    if (this.paused) return undefined;
    this.input.pause();
    this.paused = true;
    this.emit('pause');
    return this;
  }

  resume(): this | undefined {
    checkOpen(this);
    if (!this.paused) return undefined;
    this.input.resume();
    this.paused = false;
    this.emit('resume');
    return this;
  }

  close(): void {
    if (this.closed) return;
    this.pause();
    if (this.terminal) this._setRawMode(false);
    this.closed = true;
    this.emit('close');
  }

  write(data: unknown, key?: Key): void {
    checkOpen(this);
    if (this.paused) this.resume();
    if (this.terminal) this._ttyWrite(data, key);
    else this._normalWrite(data);
  }

  getCursorPos(): Position {
    return this._getDisplayPos(this._prompt + this.line.slice(0, this.cursor));
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<string> {
    return iterators.getOrInsertComputed(this, () => {
      const options = { close: ['close'], highWaterMark: 1024 };
      return require('#events/awaiting').iterateEvents(
        this,
        'line',
        options,
        (args) => args[0] as string,
      );
    });
  }

  [Symbol.dispose](): void {
    this.close();
  }

  _getCursorPos(): Position {
    return this.getCursorPos();
  }

  _getDisplayPos(text: string): Position {
    return positionAfter(text, this.columns, this.tabSize);
  }

  _setRawMode(isRaw: boolean): boolean | undefined {
    const wasRaw = this.input.isRaw;
    this.input.setRawMode?.(isRaw);
    return wasRaw;
  }

  _writeToOutput(text: string): void {
    checkString(text, 'stringToWrite');
    this.output?.write(text);
  }

  _onLine(line: string): void {
    if (this._questionCallback) endQuestion(this)?.(line);
    else this.emit('line', line);
  }

  _normalWrite(data: unknown): void {
    if (data === undefined) return;
    let text = this._decoder.write(data as string);
    if (text === '') return;
    if (followsReturn(this) && text[0] === '\n') text = text.slice(1);
    if (text.endsWith('\r')) this._sawReturnAt = Date.now();
    const isUnusual = UNUSUAL_BREAKS.some((mark) => text.includes(mark));
    const lines = text.split(isUnusual ? LINE_BREAK : '\n');
    lines[0] = this._line_buffer + lines[0];
    this._line_buffer = lines.pop() as string;
    for (const line of lines) this._onLine(line);
  }

  /** Draws the prompt and the line anew. */
  _refreshLine(): void {
    const { output } = this;
    const text = this._prompt + this.line;
    const end = this._getDisplayPos(text);
    const cursor = this.getCursorPos();
    moveCursor(output, 0, -this.prevRows);
    cursorTo(output, 0);
    clearScreenDown(output);
    this._writeToOutput(text);
    if (end.cols === 0) this._writeToOutput(' '); // A terminal wraps only for the next character.
    cursorTo(output, cursor.cols);
    moveCursor(output, 0, cursor.rows - end.rows);
    this.prevRows = cursor.rows;
  }
}

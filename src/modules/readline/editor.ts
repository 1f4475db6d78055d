// Editing a line on a terminal: movement, deletion, history and completion.
import { inspectValue } from '#internal/errors';
import { moveCursor } from './cursor';
import type { Key } from './keypress';
import { tabulate } from './layout';
import { LineReader } from './reader';

export type Completion = [completions: string[], completed: string];
interface Snapshot {
  line: string;
  cursor: number;
}

export const kMemory: unique symbol = Symbol('kMemory');
const KILL_RING_SIZE = 32;
const UNDO_DEPTH = 2048;

/** What an editor remembers between keys. */
export class Memory {
  undo: Snapshot[] = [];
  redo: Snapshot[] = [];
  /** Deleted text, the latest first. */
  killed: string[] = [];
  yankIndex = 0;
  isYanking = false;
  /** What was typed before going through the history, which only entries that begin so match. */
  search: string | null = null;
}

const lengthOf = (pattern: RegExp, text: string): number => pattern.exec(text)?.[0].length ?? 0;
const before = (editor: Editor): string => editor.line.slice(0, editor.cursor);
const after = (editor: Editor): string => editor.line.slice(editor.cursor);

export const characterBefore = (editor: Editor): number =>
  lengthOf(/.$/su, before(editor).slice(-2));
export const characterAfter = (editor: Editor): number => lengthOf(/^./su, after(editor));
const wordBefore = (editor: Editor): number =>
  lengthOf(/^\s*(?:\w+|[^\w\s]+)?/, Array.from(before(editor)).reverse().join(''));

function remember(editor: Editor): void {
  const { undo } = editor[kMemory];
  if (undo.push({ line: editor.line, cursor: editor.cursor }) > UNDO_DEPTH) undo.shift();
}

function show(editor: Editor, line: string, cursor = line.length): void {
  editor.line = line;
  editor.cursor = cursor;
  editor._refreshLine();
}

/** Removes so many characters before and after the cursor, and returns them. */
function erase(editor: Editor, left: number, right: number): string {
  const { line, cursor } = editor;
  remember(editor);
  show(editor, line.slice(0, cursor - left) + line.slice(cursor + right), cursor - left);
  return line.slice(cursor - left, cursor + right);
}

function kill(editor: Editor, left: number, right: number): void {
  const memory = editor[kMemory];
  const text = erase(editor, left, right);
  if (text === '' || text === memory.killed[0]) return;
  memory.killed = [text, ...memory.killed.slice(0, KILL_RING_SIZE - 1)];
  memory.yankIndex = 0;
}

export function yank(editor: Editor): void {
  const memory = editor[kMemory];
  if (memory.killed.length === 0) return;
  memory.isYanking = true;
  editor._insertString(memory.killed[memory.yankIndex]);
}

/** Replaces what was just yanked by the deletion before it. */
export function yankEarlier(editor: Editor): void {
  const memory = editor[kMemory];
  if (!memory.isYanking || memory.killed.length < 2) return;
  const start = editor.cursor - memory.killed[memory.yankIndex].length;
  memory.yankIndex = (memory.yankIndex + 1) % memory.killed.length;
  const head = editor.line.slice(0, start) + memory.killed[memory.yankIndex];
  show(editor, head + after(editor), head.length);
}

export function travel(editor: Editor, from: Snapshot[], to: Snapshot[]): void {
  const snapshot = from.pop();
  if (!snapshot) return;
  to.push({ line: editor.line, cursor: editor.cursor });
  show(editor, snapshot.line, snapshot.cursor);
}

/** Goes to the next matching entry: an older one for a `step` of 1, a newer one for -1. */
function recall(editor: Editor, step: number): void {
  const { history, line } = editor;
  const search = editor[kMemory].search ?? '';
  let index = editor.historyIndex + step;
  if (history.length === 0 || index < -1 || index > history.length) return;
  remember(editor);
  while (index in history && (!history[index].startsWith(search) || history[index] === line))
    index += step;
  editor.historyIndex = index;
  show(editor, history[index] ?? search);
}

function commonPrefix(words: string[]): string {
  const sorted = words.toSorted();
  const [first = ''] = sorted;
  let length = 0;
  while (length < first.length && first[length] === sorted.at(-1)?.[length]) length++;
  return first.slice(0, length);
}

function applyCompletion(
  editor: Editor,
  [completions, completed]: Completion,
  listsAll: boolean,
): void {
  if (!completions?.length) return;
  const prefix = commonPrefix(completions.filter((completion) => completion !== ''));
  if (!prefix.startsWith(completed) && !completed.startsWith(prefix)) {
    const head = editor.line.slice(0, editor.cursor - completed.length) + prefix;
    show(editor, head + after(editor), head.length);
  } else if (prefix.length > completed.length) {
    editor._insertString(prefix.slice(completed.length));
  } else if (listsAll) {
    editor._writeToOutput(tabulate(completions, editor.columns));
    editor._refreshLine();
  }
}

/** Asks the completer, in the manner of the callback or of the promise interface. */
export const kComplete: unique symbol = Symbol('kComplete');

export abstract class Editor extends LineReader {
  declare [kMemory]: Memory;
  declare completer: AnyFunction | undefined;
  declare history: string[];
  declare historyIndex: number;
  declare historySize: number;
  declare removeHistoryDuplicates: boolean;
  declare escapeCodeTimeout: number;
  declare isCompletionEnabled: boolean;
  declare _previousKey: Key | null;

  abstract [kComplete](text: string, done: (error: unknown, completion?: Completion) => void): void;

  /** Ends the line on the screen, and starts an empty one. */
  clearLine(): void {
    this._moveCursor(Infinity);
    this._writeToOutput('\r\n');
    this.line = '';
    this.cursor = this.prevRows = 0;
  }

  override _ttyWrite(text: unknown, key?: Key | null): void {
    require('#readline/shortcuts').pressKey(this, text, key ?? {});
  }

  _insertString(text: string): void {
    remember(this);
    if (this.cursor < this.line.length) {
      show(this, before(this) + text + after(this), this.cursor + text.length);
      return;
    }
    const { rows } = this.getCursorPos();
    this.line += text;
    this.cursor += text.length;
    if (this.getCursorPos().rows > rows) this._refreshLine();
    else this._writeToOutput(text);
  }

  _moveCursor(by: number): void {
    if (by === 0) return;
    const from = this.getCursorPos();
    this.cursor = Math.min(Math.max(this.cursor + by, 0), this.line.length);
    const to = this.getCursorPos();
    if (from.rows === to.rows) moveCursor(this.output, to.cols - from.cols, 0);
    else this._refreshLine();
  }

  _wordLeft(): void {
    this._moveCursor(-wordBefore(this));
  }

  _wordRight(): void {
    this._moveCursor(lengthOf(/^(?:\w+|[^\w\s]+)?\s*/, after(this)));
  }

  _deleteLeft(): void {
    if (this.cursor > 0) erase(this, characterBefore(this), 0);
  }

  _deleteRight(): void {
    if (this.cursor < this.line.length) erase(this, 0, characterAfter(this));
  }

  _deleteWordLeft(): void {
    if (this.cursor > 0) erase(this, wordBefore(this), 0);
  }

  _deleteWordRight(): void {
    if (this.cursor < this.line.length)
      erase(this, 0, lengthOf(/^(?:\s+|\w+|\W+)\s*/, after(this)));
  }

  _deleteLineLeft(): void {
    kill(this, this.cursor, 0);
  }

  _deleteLineRight(): void {
    kill(this, 0, this.line.length - this.cursor);
  }

  _historyPrev(): void {
    recall(this, 1);
  }

  _historyNext(): void {
    recall(this, -1);
  }

  /** Returns the line as it was entered, whatever a 'history' listener does. */
  _addHistory(): string {
    const { line, history } = this;
    if (this.historySize === 0 || line.trim() === '') return line;
    if (history[0] !== line) {
      const duplicate = this.removeHistoryDuplicates ? history.indexOf(line) : -1;
      if (duplicate >= 0) history.splice(duplicate, 1);
      if (history.unshift(line) > this.historySize) history.pop();
    }
    this.historyIndex = -1;
    this.emit('history', history);
    return line;
  }

  _line(): void {
    const line = this._addHistory();
    Object.assign(this[kMemory], { undo: [], redo: [] });
    this.clearLine();
    this._onLine(line);
  }

  _tabComplete(listsAll: boolean): void {
    this.pause();
    this[kComplete](before(this), (error, completion) => {
      if (this.closed) return;
      this.resume();
      if (error) this._writeToOutput(`Tab completion error: ${inspectValue(error)}`);
      else if (completion) applyCompletion(this, completion, listsAll);
    });
  }
}

// What each key does to the line that is being edited.
import { AbortError } from '#internal/errors';
import { clearScreenDown, cursorTo } from './cursor';
import {
  characterAfter,
  characterBefore,
  type Editor,
  kMemory,
  travel,
  yank,
  yankEarlier,
} from './editor';
import type { Key } from './keypress';
import { followsReturn, isDumbTerminal, LINE_BREAK } from './reader';

type Action = (editor: Editor) => unknown;

/** For each editor, what fails its promised question when the user gives up. */
export const questionRejecters = new WeakMap<Editor, (error: Error) => void>();

function giveUp(editor: Editor, keys: string): void {
  editor.close();
  questionRejecters.get(editor)?.(new AbortError(`Aborted with ${keys}`));
}

function suspend(editor: Editor): void {
  if (editor.emit('SIGTSTP')) return;
  process.once('SIGCONT', () => {
    if (!editor.paused) {
      editor.pause();
      editor.emit('SIGCONT');
    }
    editor._setRawMode(true);
    editor._refreshLine();
  });
  editor._setRawMode(false);
  process.kill(process.pid, 'SIGTSTP');
}

function clearScreen(editor: Editor): void {
  cursorTo(editor.output, 0, 0);
  clearScreenDown(editor.output);
  editor._refreshLine();
}

function pressReturn(editor: Editor): void {
  editor._sawReturnAt = Date.now();
  editor._line();
}

const BINDINGS: Array<[keys: string, action: Action]> = [
  ['return', pressReturn],
  ['enter', (editor) => followsReturn(editor) || editor._line()],
  ['ctrl-c', (editor) => editor.emit('SIGINT') || giveUp(editor, 'Ctrl+C')],
  ['ctrl-d', (editor) => (editor.line === '' ? giveUp(editor, 'Ctrl+D') : editor._deleteRight())],
  ['ctrl-z', suspend],
  ['ctrl-l', clearScreen],
  ['home ctrl-a', (editor) => editor._moveCursor(-Infinity)],
  ['end ctrl-e', (editor) => editor._moveCursor(Infinity)],
  ['left ctrl-b', (editor) => editor._moveCursor(-characterBefore(editor))],
  ['right ctrl-f', (editor) => editor._moveCursor(characterAfter(editor))],
  ['ctrl-left meta-b', (editor) => editor._wordLeft()],
  ['ctrl-right meta-f', (editor) => editor._wordRight()],
  ['up ctrl-p', (editor) => editor._historyPrev()],
  ['down ctrl-n', (editor) => editor._historyNext()],
  ['backspace ctrl-h', (editor) => editor._deleteLeft()],
  ['delete', (editor) => editor._deleteRight()],
  ['ctrl-w ctrl-backspace meta-backspace', (editor) => editor._deleteWordLeft()],
  ['ctrl-delete meta-d meta-delete', (editor) => editor._deleteWordRight()],
  ['ctrl-u ctrl-shift-backspace', (editor) => editor._deleteLineLeft()],
  ['ctrl-k ctrl-shift-delete', (editor) => editor._deleteLineRight()],
  ['ctrl-y', yank],
  ['meta-y', yankEarlier],
  ['\x1f', (editor) => travel(editor, editor[kMemory].undo, editor[kMemory].redo)],
  ['\x1e', (editor) => travel(editor, editor[kMemory].redo, editor[kMemory].undo)],
];
const ACTIONS = new Map(
  BINDINGS.flatMap(([keys, action]) => keys.split(' ').map((key) => [key, action])),
);

function chordOf({ name, sequence, ctrl, meta, shift }: Key): string {
  if (sequence !== undefined && sequence.length === 1 && ACTIONS.has(sequence)) return sequence;
  if (ctrl) return shift ? `ctrl-shift-${name}` : `ctrl-${name}`;
  return meta ? `meta-${name}` : `${name}`;
}

/** A dumb terminal cannot move its cursor, so nothing can be edited. */
function pressDumbKey(editor: Editor, text: unknown, chord: string): void {
  if (['return', 'enter', 'ctrl-c'].includes(chord) || (chord === 'ctrl-d' && editor.line === '')) {
    ACTIONS.get(chord)?.(editor);
  } else if (typeof text === 'string' && text !== '') {
    editor.line += text;
    editor.cursor += text.length;
    editor._writeToOutput(text);
  }
}

function type(editor: Editor, text: string): void {
  const pieces = text.split(LINE_BREAK);
  for (const [index, piece] of pieces.entries()) {
    if (index > 0) editor._line();
    if (piece !== '' || index < pieces.length - 1) editor._insertString(piece);
  }
}

export function pressKey(editor: Editor, text: unknown, key: Key): void {
  const memory = editor[kMemory];
  const followsTab = editor._previousKey?.name === 'tab';
  const chord = chordOf(key);
  editor._previousKey = key;
  if (chord !== 'meta-y') memory.isYanking = false;
  if (chord !== 'enter') editor._sawReturnAt = 0;
  if ((chord === 'up' || chord === 'down') && !key.shift) {
    memory.search ??= editor.line.slice(0, editor.cursor);
  } else if (memory.search !== null) {
    memory.search = null;
    if (editor.historyIndex === editor.history.length) editor.historyIndex = -1;
  }
  if (key.name === 'escape') return;
  const action = ACTIONS.get(chord);
  if (isDumbTerminal()) pressDumbKey(editor, text, chord);
  else if (action) action(editor);
  else if (chord === 'tab' && editor.completer && editor.isCompletionEnabled)
    editor._tabComplete(followsTab);
  else if (!key.ctrl && !key.meta && typeof text === 'string') type(editor, text);
}

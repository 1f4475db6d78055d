// The constructor of both kinds of Interface.
import { addAbortListener } from '#events/abort_listener';
import { EventEmitter } from '#events/emitter';
import {
  type AbortSignalLike,
  checkAbortSignal,
  checkArray,
  checkNumber,
  checkUint32,
} from '#internal/arguments';
import { invalidArgValue } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { listenerLinks } from '#stream/links';
import { StringDecoder } from '#string_decoder/index';
import { type Editor, kMemory, Memory } from './editor';
import { ESCAPE_CODE_TIMEOUT, emitKeypressEvents } from './keypress';
import type { Input, Screen } from './reader';

interface Options {
  input: Input;
  output?: Screen;
  completer?: AnyFunction;
  terminal?: boolean;
  history?: string[];
  historySize?: number;
  removeHistoryDuplicates?: boolean;
  prompt?: string;
  crlfDelay?: number;
  escapeCodeTimeout?: number;
  tabSize?: number;
  signal?: AbortSignalLike;
}

const LEAST_CRLF_DELAY = 100;

function applyOptions(editor: Editor, options: Options): void {
  const { input, output, completer, history = [], historySize = 30, prompt = '> ' } = options;
  const { tabSize = 8, escapeCodeTimeout = ESCAPE_CODE_TIMEOUT } = options;
  checkUint32(tabSize, 'tabSize', 1);
  if (!Number.isFinite(escapeCodeTimeout))
    throw invalidArgValue('input.escapeCodeTimeout', escapeCodeTimeout);
  if (options.signal) checkAbortSignal(options.signal, 'options.signal');
  if (completer !== undefined && typeof completer !== 'function')
    throw invalidArgValue('completer', completer);
  checkArray(history, 'history');
  checkNumber(historySize, 'historySize', 0);
  Object.assign(editor, {
    input,
    output,
    completer,
    terminal: Boolean(options.terminal === undefined ? output?.isTTY : options.terminal),
    history,
    historySize,
    historyIndex: -1,
    removeHistoryDuplicates: Boolean(options.removeHistoryDuplicates),
    crlfDelay: Math.max(options.crlfDelay || 0, LEAST_CRLF_DELAY),
    escapeCodeTimeout,
    tabSize,
    isCompletionEnabled: true,
    line: '',
    cursor: 0,
    prevRows: 0,
    _prompt: prompt,
    _questionCallback: null,
    _previousKey: null,
    _line_buffer: '',
    _sawReturnAt: 0,
    _decoder: new StringDecoder('utf8'),
    [kMemory]: new Memory(),
  });
}

/** `args` is an object of options, or `input`, `output`, `completer` and `terminal`. */
export function setUp(editor: Editor, args: unknown[]): void {
  const [first, output, completer, terminal] = args;
  const options = (
    (first as Options)?.input ? first : { input: first, output, completer, terminal }
  ) as Options;
  EventEmitter.call(editor);
  applyOptions(editor, options);
  const { input, signal } = options;
  const { link, unlink } = listenerLinks();

  link(input, 'error', (error) => editor.emit('error', error));
  if (editor.terminal) {
    emitKeypressEvents(input, editor);
    link(input, 'keypress', (text, key) => editor._ttyWrite(text, key));
    editor._setRawMode(true);
    if (editor.output) link(editor.output, 'resize', () => editor._refreshLine());
  } else {
    link(input, 'data', (data) => editor._normalWrite(data));
  }
  link(input, 'end', () => {
    const rest = editor.terminal ? editor.line : editor._line_buffer;
    if (rest) editor.emit('line', rest);
    editor.close();
  });
  editor.once('close', unlink);
  if (signal?.aborted) nextTick(() => editor.close());
  else if (signal)
    editor.once('close', addAbortListener(signal, () => editor.close())[Symbol.dispose]);
  input.resume();
}

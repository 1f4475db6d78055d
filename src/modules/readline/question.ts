import { addAbortListener } from '#events/abort_listener';
import { type AbortSignalLike, checkAbortSignal } from '#internal/arguments';
import { abortedBy } from '#internal/errors';
import type { Editor } from './editor';
import { ask, endQuestion } from './reader';

export type QuestionOptions = { signal?: AbortSignalLike } | null | undefined;

export function askUnlessAborted(
  editor: Editor,
  query: string,
  options: QuestionOptions,
  onAnswer: AnyFunction,
  onAborted?: AnyFunction,
): void {
  const signal = options?.signal;
  if (!signal) {
    ask(editor, query, onAnswer);
    return;
  }
  checkAbortSignal(signal, 'options.signal');
  if (signal.aborted) {
    onAborted?.(abortedBy(signal));
    return;
  }
  const listening = addAbortListener(signal, () => {
    if (endQuestion(editor)) editor.clearLine();
    onAborted?.(abortedBy(signal));
  });
  ask(editor, query, (answer) => {
    listening[Symbol.dispose]();
    onAnswer(answer);
  });
}

export function promiseAnswer(
  this: Editor,
  query: string,
  options?: QuestionOptions,
): Promise<string> {
  return new Promise((resolve, reject) => {
    if (this.terminal) require('#readline/shortcuts').questionRejecters.set(this, reject);
    askUnlessAborted(this, query, options, resolve, reject);
  });
}

import { type CodedError, plainError, typeError } from '#internal/errors';

export const multipleCallback = (): CodedError =>
  plainError('ERR_MULTIPLE_CALLBACK', 'Callback called multiple times');
export const prematureClose = (): CodedError =>
  plainError('ERR_STREAM_PREMATURE_CLOSE', 'Premature close');
export const nullValue = (): CodedError =>
  typeError('ERR_STREAM_NULL_VALUES', 'May not write null values to stream');
export const writeAfterEnd = (): CodedError =>
  plainError('ERR_STREAM_WRITE_AFTER_END', 'write after end');
export const streamDestroyed = (method: string): CodedError =>
  plainError('ERR_STREAM_DESTROYED', `Cannot call ${method} after a stream was destroyed`);
export const alreadyFinished = (method: string): CodedError =>
  plainError('ERR_STREAM_ALREADY_FINISHED', `Cannot call ${method} after a stream was finished`);
export const cannotPipe = (): CodedError =>
  plainError('ERR_STREAM_CANNOT_PIPE', 'Cannot pipe, not readable');

/** Both failures as one, or whichever there is. */
export function combineErrors(later: unknown, earlier: unknown): unknown {
  if (!later || !earlier || later === earlier) return later || earlier;
  const { errors, message, code } = earlier as Partial<AggregateError & CodedError>;
  if (!Array.isArray(errors)) {
    return Object.assign(new AggregateError([earlier, later], message), { code });
  }
  errors.push(later);
  return earlier;
}

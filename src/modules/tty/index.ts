import { descriptorKind } from '#binding/tty';
import { defineLazy } from '#internal/lazy';

export function isatty(fd: unknown): boolean {
  return typeof fd === 'number' && fd >= 0 && (fd | 0) === fd && descriptorKind(fd) === 'TTY';
}

const tty = { isatty };
defineLazy(tty, 'ReadStream', () => require('#tty/streams').ReadStream);
defineLazy(tty, 'WriteStream', () => require('#tty/streams').WriteStream);
export default tty;

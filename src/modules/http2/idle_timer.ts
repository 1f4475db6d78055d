import type { EventEmitter } from '#events/emitter';
import { checkFunction } from '#internal/arguments';
import { checkTimeout } from '#net/socket_state';
import { clearTimeout, setUnrefTimeout, type Timeout } from '#timers/index';

/** A session or a stream, which is told when nothing has happened on it for a while. */
export abstract class Idler {
  declare timer: Timeout | undefined;
  /** How many bytes the session had sent when the timer last fired. */
  declare sentAtTimeout: number;

  /** What the session has sent so far if a write is under way, and otherwise zero. */
  abstract progress(): number;

  setTimeout(
    owner: EventEmitter & { _onTimeout(): void; timeout?: unknown },
    milliseconds: unknown,
    callback: unknown,
  ): void {
    const delay = checkTimeout(milliseconds, 'msecs');
    owner.timeout = milliseconds;
    this.stopTimer();
    if (delay > 0) this.timer = setUnrefTimeout(() => owner._onTimeout(), delay);
    if (callback === undefined) return;
    checkFunction(callback, 'callback');
    if (delay > 0) owner.once('timeout', callback);
    else owner.removeListener('timeout', callback);
  }

  stopTimer(): void {
    if (this.timer === undefined) return;
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  /** A long write to a slow reader is not idleness: then the timer starts again. */
  isIdle(): boolean {
    const sent = this.progress();
    if (sent === 0 || sent === this.sentAtTimeout) return true;
    this.sentAtTimeout = sent;
    this.timer?.refresh();
    return false;
  }
}

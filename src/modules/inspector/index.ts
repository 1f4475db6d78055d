// There is no inspector. Agents such as PM2's open a session in case of need, so one can be
// connected, and it refuses every command.
import { EventEmitter } from '#events/emitter';
import { checkString } from '#internal/arguments';
import { plainError } from '#internal/errors';
import { nextTick } from '#internal/ticks';

function refuse(): never {
  throw plainError('ERR_INSPECTOR_NOT_AVAILABLE', 'Inspector is not available');
}

class Session extends EventEmitter {
  #isConnected = false;

  connect(): void {
    this.#isConnected = true;
  }

  connectToMainThread(): void {
    this.connect();
  }

  disconnect(): void {
    this.#isConnected = false;
  }

  post(method: unknown, ...rest: unknown[]): void {
    checkString(method, 'method');
    if (!this.#isConnected)
      throw plainError('ERR_INSPECTOR_NOT_CONNECTED', 'Session is not connected');
    const callback = rest.find((argument) => typeof argument === 'function');
    const error = plainError('ERR_INSPECTOR_COMMAND', `spindle has no inspector to run ${method}`);
    if (callback) nextTick(callback as AnyFunction, error);
  }
}

export default { Session, open: refuse, waitForDebugger: refuse, close() {}, url() {} };

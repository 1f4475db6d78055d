// There is no inspector, and so no debugger. A session can take profiles and heap snapshots, and
// refuses every other command.
import { EventEmitter } from '#events/emitter';
import { checkString } from '#internal/arguments';
import { plainError } from '#internal/errors';
import type { Commands } from './profiling';

function refuse(): never {
  throw plainError('ERR_INSPECTOR_NOT_AVAILABLE', 'Inspector is not available');
}

class Session extends EventEmitter {
  #commands: Commands | undefined;

  connect(): void {
    if (this.#commands)
      throw plainError(
        'ERR_INSPECTOR_ALREADY_CONNECTED',
        'The inspector session is already connected',
      );
    this.#commands = require('#inspector/profiling').profilingCommands((method, params) => {
      this.emit(method, { method, params });
      this.emit('inspectorNotification', { method, params });
    });
  }

  /** It reaches no other thread, so it refuses every command. */
  connectToMainThread(): void {
    this.#commands = {};
  }

  disconnect(): void {
    for (const name of ['Profiler.disable', 'HeapProfiler.disable']) this.#commands?.[name]?.({});
    this.#commands = undefined;
  }

  post(method: unknown, ...rest: unknown[]): void {
    checkString(method, 'method');
    if (!this.#commands)
      throw plainError('ERR_INSPECTOR_NOT_CONNECTED', 'Session is not connected');
    const callback = rest.find((argument) => typeof argument === 'function') as
      | AnyFunction
      | undefined;
    const command = Object.hasOwn(this.#commands, method) ? this.#commands[method] : undefined;
    let outcome: [Error | null, unknown?];
    try {
      if (!command) throw new Error(`spindle has no inspector to run ${method}`);
      outcome = [null, command(Object(rest[0])) ?? {}];
    } catch (error) {
      outcome = [plainError('ERR_INSPECTOR_COMMAND', (error as Error).message)];
    }
    callback?.(...outcome);
  }
}

export default { Session, open: refuse, waitForDebugger: refuse, close() {}, url() {} };

// There is no inspector. The module loads, since packages ask it whether a debugger is attached.
import { EventEmitter } from '#events/emitter';
import { plainError } from '#internal/errors';

function refuse(): never {
  throw plainError('ERR_INSPECTOR_NOT_AVAILABLE', 'Inspector is not available');
}

class Session extends EventEmitter {
  connect(): void {
    refuse();
  }
  connectToMainThread(): void {
    refuse();
  }
  post(): void {
    throw plainError('ERR_INSPECTOR_NOT_CONNECTED', 'Session is not connected');
  }
  disconnect(): void {}
}

export default { Session, open: refuse, waitForDebugger: refuse, close() {}, url() {} };

// An AbortSignal in another thread, which follows the original through a port.
import { addAbortListener } from '#events/abort_listener';
import { type HostDescription, kClone, kTransfer } from '#internal/cloning';
import { MessageChannel, type MessagePort } from '#worker_threads/port';
import { AbortController, type AbortSignal } from './index';

function describe(this: AbortSignal): HostDescription {
  const how = { unit: '#abort/transfer', reviver: 'reviveSignal' } as const;
  if (this.aborted) return { ...how, data: { reason: this.reason } };
  const { port1, port2 } = new MessageChannel();
  addAbortListener(this, () => {
    port1.postMessage(this.reason);
    port1.close();
  });
  return { ...how, data: { port: port2 }, transferList: [port2] };
}

export function makeTransferable(signal: AbortSignal): void {
  Object.defineProperties(signal, {
    [kClone]: { value: undefined },
    [kTransfer]: { value: describe },
  });
}

export function reviveSignal({
  port,
  reason,
}: {
  port?: MessagePort;
  reason?: unknown;
}): AbortSignal {
  const controller = new AbortController();
  if (port) port.once('message', (sent) => controller.abort(sent)).unref();
  else controller.abort(reason);
  makeTransferable(controller.signal);
  return controller.signal;
}

// `moveMessagePortToContext`: gives a context of vm's a port class of its own.
import { type PortHandle, reopen } from '#binding/port';
import { runUnitIn } from '#binding/vm';
import type { ContextPorts } from './context_ports';
import { checkedHandle } from './port';

const byContext = new WeakMap<object, ContextPorts>();
const byPort = new WeakMap<object, ContextPorts>();

function definePortsIn(context: object): ContextPorts {
  const load = <Id extends keyof Units>(id: Id) => runUnitIn(context, id, require) as Units[Id];
  const { DOMException } = load('#event_target/dom_exception');
  return load('#worker_threads/context_ports').definePorts(DOMException, byPort);
}

export const wrapPorts = (handles: PortHandle[], receiver: object): unknown =>
  byPort.get(receiver)?.wrap(handles);

export const onMessage: ContextPorts['deliver'] = (port, ...message) =>
  byPort.get(port)?.deliver(port, ...message);

export function moveMessagePortToContext(port: unknown, context: object): unknown {
  const handle = reopen(checkedHandle(port), context);
  return byContext.getOrInsertComputed(context, definePortsIn).wrap([handle])[0];
}

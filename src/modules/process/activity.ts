// What keeps the loop alive.
import { activeOwners } from '#binding/net';
import * as binding from '#binding/system';
import { openHandles } from '#internal/open_handles';
import { HELD_IMMEDIATES, schedule } from '#internal/schedule_state';
import { heldTimers } from '#timers/lists';

export function getActiveResourcesInfo(): string[] {
  return binding
    .activeResources()
    .concat(
      Array(heldTimers()).fill('Timeout'),
      Array(schedule[HELD_IMMEDIATES]).fill('Immediate'),
    );
}

const isRequest = (name: string): boolean => /Req|(?:Connect|Write|Shutdown)Wrap/.test(name);
const CLASS_OF_HANDLE: Record<string, string> = {
  TCPServerWrap: 'Server',
  TCPSocketWrap: 'Socket',
  PipeWrap: 'Socket',
  UDPWrap: 'Socket',
  TTYWrap: 'Socket',
  ProcessWrap: 'ChildProcess',
};

/** For what has no object of its own. Monitoring libraries count by constructors' names. */
function standIn(name: string): object {
  const type = { [name]: class {} }[name];
  return new type();
}

export const _getActiveRequests = (): object[] =>
  binding.activeResources().filter(isRequest).map(standIn);
export function _getActiveHandles(): object[] {
  const { Server } = require('#net/server');
  const { Socket } = require('#net/socket');
  const held = [...openHandles].filter((owner) =>
    owner instanceof Server ? !owner._unref : Object(owner)._handle?.hasRef(),
  );
  const owners = activeOwners().map((owner) => Object(owner).trackedOwner ?? owner);
  const real = [...held, ...owners.filter((owner) => owner instanceof Socket)];
  // The server of a Unix socket has the same name as a connection.
  const byType = Object.groupBy(real, (owner) => {
    if (owner instanceof Socket) return 'Socket';
    if (owner instanceof Server) return typeof owner.address() === 'string' ? 'Socket' : 'Server';
    return 'ChildProcess';
  }) as Record<string, object[] | undefined>;
  return binding
    .activeResources()
    .filter((name) => !isRequest(name))
    .map((name) => CLASS_OF_HANDLE[name] ?? name)
    .map((type) => byType[type]?.pop() ?? standIn(type));
}

// An instance's main loop under `spindle serve`: `listen` gets the socket that all instances share.
import { closeDescriptor, duplicate, openStream } from '#binding/net';
import * as link from '#binding/supervised';
import { type AsyncFrame, currentFrame, runInFrame } from '#internal/async_frame';
import { systemError } from '#internal/system_errors';
import { bindDescriptor, type ListenRequest, listenHook } from '#net/listen';
import { admit, type Server } from '#net/server';
import { drain, watchUpgrades } from './drain';

interface Listening {
  server: Server;
  request: ListenRequest;
  frame: AsyncFrame;
  done?: (error: Error | null, fd: number) => void;
}

// By a name that is the same in every instance.
const sockets = new Map<string, Listening>();
// Only a plain HTTP server's connections can move, and only those that it accepted itself.
const movable = new WeakMap<Server, string>();
let isAccepting = false;

/** Servers that each ask for any free port are told apart by their order. */
function nameFor({ port, address, path, fd }: ListenRequest): string {
  for (let order = 0; ; order++) {
    const name = JSON.stringify([port, address, path, fd, order]);
    if (!sockets.has(name)) return name;
  }
}

function release(name: string): void {
  sockets.delete(name);
  link.send(link.RELEASED, name);
}

function finishListening(
  name: string,
  listening: Listening,
  error: Error | null,
  fd: number,
): void {
  const { server, done } = listening;
  listening.done = undefined;
  link.expectReply(-1);
  if (done) runInFrame(listening.frame, done, undefined, [error, fd]);
  if (error || !server.listening) {
    release(name);
    return;
  }
  if (server instanceof require('#http/server').Server) movable.set(server, name);
  watchUpgrades(server);
  server._handle?.setAccepting(isAccepting);
  link.send(link.LISTENING, name);
}

function bindForAll(name: string, listening: Listening): void {
  let fd = -1;
  let failure = null;
  try {
    fd = bindDescriptor(listening.request);
    link.send(link.BOUND, name, duplicate(fd));
  } catch (error) {
    link.send(link.CANNOT_BIND, name);
    failure = error as Error;
  }
  finishListening(name, listening, failure, fd);
}

function onMessage(verb: number, text: string, fd: number): void {
  const listening = sockets.get(text);
  if (verb === link.ACCEPT) {
    isAccepting = true;
    for (const { server } of sockets.values()) server._handle?.setAccepting(true);
  } else if (verb === link.DRAIN) {
    isAccepting = false;
    const [deadline, hasSibling] = text.split(' ');
    const servers = [...sockets.values()].map(({ server }) => server);
    drain(servers, Number(deadline), hasSibling === '1', (server) => movable.has(server));
  } else if (listening === undefined) {
    // A connection for a server that has just closed goes back, to find another.
    if (verb === link.CONNECTION) link.send(verb, text, fd);
    else if (fd >= 0) closeDescriptor(fd);
  } else if (verb === link.BIND) {
    bindForAll(text, listening);
  } else if (verb === link.SOCKET) {
    finishListening(text, listening, fd < 0 ? systemError('EMFILE', 'listen') : null, fd);
  } else {
    runInFrame(listening.frame, admit, undefined, [listening.server, openStream(fd)]);
  }
}

export function joinSupervisor(): void {
  link.connect(Number(process.env.SPINDLE_SUPERVISOR_FD), onMessage);
  delete process.env.SPINDLE_SUPERVISOR_FD;
  listenHook.supply = (request, server, done) => {
    const name = nameFor(request);
    sockets.set(name, { server, request, frame: currentFrame(), done });
    link.expectReply(1);
    link.send(link.WANT_SOCKET, name);
  };
  listenHook.onAdmitted = (server, handle) => {
    const name = movable.get(server);
    if (name !== undefined) link.makeMovable(handle, name);
  };
  listenHook.onClosed = (server) => {
    for (const [name, listening] of sockets) if (listening.server === server) release(name);
  };
}

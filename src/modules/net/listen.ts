// Where a server's listening descriptor comes from.
import * as binding from '#binding/net';
import { type NativeError, systemError } from '#internal/system_errors';
import { isIP } from './addresses';
import type { StreamHandle } from './handle';
import type { Server } from './server';

/** Plain data, so that it can be sent to another process. It names a path, an `fd` or a port. */
export interface ListenRequest {
  path?: string;
  fd?: number;
  port?: number;
  /** An IP address. Without one, all of the machine's addresses. */
  address?: string;
  backlog: number;
  ipv6Only?: boolean;
  reusePort?: boolean;
  readableAll?: boolean;
  writableAll?: boolean;
}

export type SupplyDescriptor = (
  request: ListenRequest,
  server: Server,
  done: (error: Error | null, fd: number) => void,
) => void;

/**
 * Cluster or a supervisor sets `supply` to hand servers a shared descriptor in place of binding.
 * The server then owns that descriptor. It is not asked for an `exclusive` server.
 */
export const listenHook: {
  supply?: SupplyDescriptor;
  onAdmitted?: (server: Server, handle: StreamHandle) => void;
  onClosed?: (server: Server) => void;
} = {};

/** A bound descriptor for `request`, which the caller owns. Throws what `listen` should emit. */
export function bindDescriptor(request: ListenRequest): number {
  const { path, fd, port = 0, address, ipv6Only = false, reusePort = false } = request;
  if (fd !== undefined) {
    const kind = binding.descriptorKind(fd);
    if (kind === 'TCP' || kind === 'PIPE') return fd;
    throw Object.assign(systemError('EINVAL', 'listen'), { address: null });
  }
  if (path !== undefined) return bindPath(path, request);
  if (address) return binding.bind(address, port, ipv6Only && isIP(address) === 6, reusePort, true);
  try {
    return binding.bind('::', port, ipv6Only, reusePort, true);
  } catch (error) {
    if ((error as NativeError).code === 'EADDRINUSE') throw error;
    return binding.bind('0.0.0.0', port, false, reusePort, true);
  }
}

function bindPath(
  path: string,
  { readableAll = false, writableAll = false }: ListenRequest,
): number {
  let fd: number | undefined;
  try {
    fd = binding.bind(path, undefined, false, false, true);
    if (readableAll || writableAll) binding.widenAccess(path, readableAll, writableAll);
    return fd;
  } catch (error) {
    if (fd !== undefined) binding.closeDescriptor(fd, path);
    throw Object.assign(error as Error, { port: -1 });
  }
}

import * as binding from '#binding/net';
import { checkBoolean, checkObject, checkString } from '#internal/arguments';
import { type HostDescription, kClone, kTransfer } from '#internal/cloning';
import { invalidArgType, invalidArgValue, plainError } from '#internal/errors';
import { type AddressInfo, checkPort, isIP } from './addresses';

interface Bound {
  fd: number;
  path?: string;
}

const unadopted = new WeakMap<object, Bound>();

const UNBOUND = {};

function boundOf(socket: object): Bound {
  const bound = unadopted.get(socket);
  if (bound) return bound;
  if (!(socket instanceof BoundSocket)) throw invalidArgType('handle', 'BoundSocket', socket);
  throw plainError(
    'ERR_SOCKET_HANDLE_ADOPTED',
    'The bound socket has already been adopted by a server or socket',
  );
}

/** The caller then owns the descriptor. */
export function adoptBound(socket: object): Bound {
  const bound = boundOf(socket);
  unadopted.delete(socket);
  return bound;
}

export class BoundSocket {
  #isPipe: boolean;

  constructor(options: Record<string, unknown> = {}) {
    checkObject(options, 'options');
    const { path, ipv6Only = false, reusePort = false, port = 0 } = options;
    this.#isPipe = path !== undefined;
    if (options === UNBOUND) return;
    if (path !== undefined) {
      if (['host', 'port', 'ipv6Only', 'reusePort'].some((key) => options[key] !== undefined)) {
        const reason = 'path is mutually exclusive with host, port, ipv6Only, and reusePort';
        throw invalidArgValue('options', options, reason);
      }
      checkString(path, 'options.path');
      unadopted.set(this, { fd: binding.bind(path, undefined, false, false, false), path });
      return;
    }
    const number = checkPort(port, 'options.port');
    checkBoolean(ipv6Only, 'options.ipv6Only');
    checkBoolean(reusePort, 'options.reusePort');
    const host = options.host ?? (ipv6Only ? '::' : '0.0.0.0');
    checkString(host, 'options.host');
    if (isIP(host) === 0) {
      const reason =
        'must be a numeric IP address; net.BoundSocket does not perform DNS resolution';
      throw invalidArgValue('options.host', host, reason);
    }
    unadopted.set(this, { fd: binding.bind(host, number, ipv6Only, reusePort, false) });
  }

  address(): AddressInfo | string | undefined {
    const { fd, path } = boundOf(this);
    return path ?? binding.endpointOf(fd, false);
  }

  fd(): number {
    return boundOf(this).fd;
  }

  close(): void {
    const { fd, path } = adoptBound(this);
    binding.closeDescriptor(fd, path);
  }

  get isPipe(): boolean {
    return this.#isPipe;
  }

  get [kClone](): undefined {
    return undefined;
  }

  [kTransfer](): HostDescription {
    return require('#net/transfer').transferBound(this);
  }

  [Symbol.dispose](): void {
    if (unadopted.has(this)) this.close();
  }
}

/** Takes over a TCP socket that is bound already. */
export function boundTo(fd: number): BoundSocket {
  const socket = new BoundSocket(UNBOUND);
  unadopted.set(socket, { fd });
  return socket;
}

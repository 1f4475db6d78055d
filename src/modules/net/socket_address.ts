import { canonicalIp } from '#binding/block_list';
import { checkObject, checkString, checkUint32 } from '#internal/arguments';
import { type HostDescription, kClone } from '#internal/cloning';
import { inspectValue, invalidArgValue, plainError } from '#internal/errors';
import { checkPort } from './addresses';

interface Fields {
  address: string;
  port: number;
  family: string;
  flowlabel: number;
}

const FLOW_LABEL_MASK = 0xfffff;

export class SocketAddress {
  #fields: Fields;

  constructor(options: Partial<Record<keyof Fields, unknown>> = {}) {
    checkObject(options, 'options');
    const { family: given = 'ipv4', port = 0, flowlabel = 0 } = options;
    const family = typeof given === 'string' ? given.toLowerCase() : given;
    if (family !== 'ipv4' && family !== 'ipv6') throw invalidArgValue('options.family', given);
    const isV4 = family === 'ipv4';
    const { address: text = isV4 ? '127.0.0.1' : '::' } = options;
    checkString(text, 'options.address');
    const number = checkPort(port, 'options.port');
    checkUint32(flowlabel, 'options.flowlabel');
    const address = canonicalIp(text, isV4 ? 4 : 6);
    if (address === undefined) throw plainError('ERR_INVALID_ADDRESS', 'Invalid socket address');
    this.#fields = {
      address,
      port: number,
      family,
      flowlabel: isV4 ? 0 : flowlabel & FLOW_LABEL_MASK,
    };
  }

  static isSocketAddress(value: unknown): value is SocketAddress {
    return typeof value === 'object' && value !== null && #fields in value;
  }

  static parse(input: unknown): SocketAddress | undefined {
    checkString(input, 'input');
    try {
      const { hostname, port } = new (require('#url/index').URL)(`http://${input}`);
      const isV6 = hostname.startsWith('[');
      return new SocketAddress({
        address: isV6 ? hostname.slice(1, -1) : hostname,
        port: Number(port),
        family: isV6 ? 'ipv6' : 'ipv4',
      });
    } catch {
      return undefined;
    }
  }

  get address(): string {
    return this.#fields.address;
  }
  get port(): number {
    return this.#fields.port;
  }
  get family(): string {
    return this.#fields.family;
  }
  get flowlabel(): number {
    return this.#fields.flowlabel;
  }

  [kClone](): HostDescription {
    return { unit: '#net/socket_address', reviver: 'reviveAddress', data: this.#fields };
  }

  toJSON(): Fields {
    return { ...this.#fields };
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth: number, options: object): unknown {
    return depth < 0 ? '[SocketAddress]' : `SocketAddress ${inspectValue(this.#fields, options)}`;
  }
}

export const reviveAddress = (fields: Fields): SocketAddress => new SocketAddress(fields);

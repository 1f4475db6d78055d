import { canonicalIp, createRules } from '#binding/block_list';
import { checkArray, checkInt32, checkString } from '#internal/arguments';
import { type HostDescription, kClone } from '#internal/cloning';
import { inspectValue, invalidArgType, invalidArgValue } from '#internal/errors';
import { SocketAddress } from './socket_address';

const RULE = /(Address|Range|Subnet): IPv([46]) ([^\s/-]+)(?:[-/](\S+))?/;

function addressOf(value: unknown, family: unknown, name: string): SocketAddress {
  if (SocketAddress.isSocketAddress(value)) return value;
  checkString(value, name);
  checkString(family, 'family');
  return new SocketAddress({ address: value, family });
}

function parseCidr(cidr: unknown, name = 'cidr'): [string, number, string] {
  checkString(cidr, name);
  const slash = cidr.lastIndexOf('/');
  if (slash < 0) {
    throw invalidArgValue('cidr', cidr, 'must contain a prefix length (e.g. "10.0.0.0/8")');
  }
  const prefix = cidr.slice(slash + 1);
  if (!/^\d+$/.test(prefix))
    throw invalidArgValue('cidr', cidr, 'prefix length must be a valid integer');
  return [cidr.slice(0, slash), Number(prefix), cidr.includes(':') ? 'ipv6' : 'ipv4'];
}

function subnetOf(network: unknown, prefix: unknown, family: unknown): [string, number] {
  const { address, family: actual } = addressOf(network, family, 'network');
  checkInt32(prefix, 'prefix', 0, actual === 'ipv4' ? 32 : 128);
  return [address, prefix];
}

export class BlockList {
  static readonly PRIVATE_RANGES: readonly string[] = Object.freeze(
    '10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 127.0.0.0/8 ::1/128 169.254.0.0/16 fe80::/10 fc00::/7'.split(
      ' ',
    ),
  );

  #rules = createRules(undefined);

  static [kClone](token: unknown): BlockList {
    const list = new BlockList();
    list.#rules = createRules(token);
    return list;
  }

  /** A clone shares the rules, even from another thread. */
  [kClone](): HostDescription {
    return { unit: '#net/block_list', reviver: 'reviveBlockList', data: this.#rules.share() };
  }

  static isBlockList(value: unknown): value is BlockList {
    return typeof value === 'object' && value !== null && #rules in value;
  }

  #setRange(present: boolean, start: unknown, end: unknown, family: unknown): void {
    const first = addressOf(start, family, 'start');
    if (
      !this.#rules.setRange(present, first.address, addressOf(end, family, 'end').address) &&
      present
    ) {
      throw invalidArgValue('start', first, 'must come before end');
    }
  }

  addAddress(address: unknown, family: unknown = 'ipv4'): void {
    this.#rules.setAddress(true, addressOf(address, family, 'address').address);
  }
  addAddresses(addresses: unknown, family: unknown = 'ipv4'): void {
    checkArray(addresses, 'addresses');
    const checked = addresses.map((item, at) => addressOf(item, family, `addresses[${at}]`));
    for (const { address } of checked) this.#rules.setAddress(true, address);
  }
  addRange(start: unknown, end: unknown, family: unknown = 'ipv4'): void {
    this.#setRange(true, start, end, family);
  }
  addSubnet(network: unknown, prefix: unknown, family: unknown = 'ipv4'): void {
    this.#rules.setSubnet(true, ...subnetOf(network, prefix, family));
  }
  addCIDR(cidr: unknown): void {
    this.addSubnet(...parseCidr(cidr));
  }
  addCIDRs(cidrs: unknown): void {
    checkArray(cidrs, 'cidrs');
    const checked = cidrs.map((cidr, at) => subnetOf(...parseCidr(cidr, `cidrs[${at}]`)));
    for (const subnet of checked) this.#rules.setSubnet(true, ...subnet);
  }
  removeAddress(address: unknown, family: unknown = 'ipv4'): void {
    this.#rules.setAddress(false, addressOf(address, family, 'address').address);
  }
  removeRange(start: unknown, end: unknown, family: unknown = 'ipv4'): void {
    this.#setRange(false, start, end, family);
  }
  removeSubnet(network: unknown, prefix: unknown, family: unknown = 'ipv4'): void {
    this.#rules.setSubnet(false, ...subnetOf(network, prefix, family));
  }
  removeCIDR(cidr: unknown): void {
    this.removeSubnet(...parseCidr(cidr));
  }
  clear(): void {
    this.#rules.clear();
  }

  check(address: unknown, family: unknown = 'ipv4'): boolean {
    if (SocketAddress.isSocketAddress(address)) return this.#rules.contains(address.address);
    checkString(address, 'address');
    checkString(family, 'family');
    const version = { ipv4: 4, ipv6: 6 }[family.toLowerCase()];
    const text = version === undefined ? undefined : canonicalIp(address, version);
    return text !== undefined && this.#rules.contains(text);
  }

  get rules(): string[] {
    return this.#rules.describe();
  }
  get size(): number {
    return this.rules.length;
  }
  toJSON(): string[] {
    return this.rules;
  }

  fromJSON(data: unknown): void {
    const rules: unknown = typeof data === 'string' ? JSON.parse(data) : data;
    if (!Array.isArray(rules) || rules.some((rule) => typeof rule !== 'string')) {
      throw invalidArgType('data', ['string', 'string[]'], data);
    }
    for (const rule of rules) {
      const [, kind, version, first, second] = RULE.exec(rule) ?? [];
      if (kind === 'Address') this.addAddress(first, `ipv${version}`);
      else if (kind === 'Range') this.addRange(first, second, `ipv${version}`);
      else if (kind === 'Subnet') this.addSubnet(first, Number(second), `ipv${version}`);
    }
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth: number, options: object): unknown {
    return depth < 0 ? '[BlockList]' : `BlockList ${inspectValue({ rules: this.rules }, options)}`;
  }
}

export const reviveBlockList = (token: unknown): BlockList => BlockList[kClone](token);

export function checkBlockList(value: unknown, name = 'options.blockList'): BlockList {
  if (BlockList.isBlockList(value)) return value;
  throw invalidArgType(name, 'net.BlockList', value);
}

// `URLSearchParams`.
import { decodeText, encodeForm } from '#binding/url';
import { checkFunction } from '#internal/arguments';
import { markAsUncloneable } from '#internal/cloning';
import { inspectValue, invalidThis, missingArgs, typeError } from '#internal/errors';
import { exposeInterface, INSPECT, type InspectOptions } from '#internal/web_interface';

type Pair = [name: string, value: string];
type Kind = 'key' | 'value' | 'pair';

const wellFormed = (value: unknown): string => `${value}`.toWellFormed();
const encode = (text: string): string => (/[^\w*.-]/.test(text) ? encodeForm(text) : text);
const decode = (text: string): string => (/[%+]/.test(text) ? decodeText(text, true) : text);
const notTuple = () =>
  typeError('ERR_INVALID_TUPLE', 'Each query pair must be an iterable [name, value] tuple');

function parseQuery(query: string): Pair[] {
  const pairs: Pair[] = [];
  const text = query.startsWith('?') ? query.slice(1) : query;
  let equals = -1;
  for (let start = 0, end = 0; start < text.length; start = end + 1) {
    end = text.indexOf('&', start) >>> 0;
    if (end > text.length) end = text.length;
    if (equals < start) equals = text.indexOf('=', start) >>> 0;
    if (equals < end)
      pairs.push([decode(text.slice(start, equals)), decode(text.slice(equals + 1, end))]);
    else if (end > start) pairs.push([decode(text.slice(start, end)), '']);
  }
  return pairs;
}

function toPair(item: unknown): Pair {
  if (Object(item) !== item || typeof (item as Pair)[Symbol.iterator] !== 'function')
    throw notTuple();
  const parts = [...(item as Pair)];
  if (parts.length !== 2) throw notTuple();
  return [wellFormed(parts[0]), wellFormed(parts[1])];
}

function pairsFrom(init: object): Pair[] {
  const iterate = Reflect.get(init, Symbol.iterator);
  if (iterate != null) {
    if (typeof iterate !== 'function')
      throw typeError('ERR_ARG_NOT_ITERABLE', 'Query pairs must be iterable');
    return Array.from(init as Iterable<unknown>, toPair);
  }
  const keys = Reflect.ownKeys(init).filter(
    (key) => Reflect.getOwnPropertyDescriptor(init, key)?.enumerable,
  );
  return [...new Map(keys.map((key) => [wellFormed(key), wellFormed(Reflect.get(init, key))]))];
}

function listed(name: string, items: string[], isLong: boolean): string {
  if (isLong) return `${name} {\n  ${items.join(',\n  ')} }`;
  return items.length > 0 ? `${name} { ${items.join(', ')} }` : `${name} {}`;
}

interface Contents {
  pairs: Pair[];
  onChange: (() => void) | undefined;
}

let contentsOf: (params: unknown) => Contents;

function change(contents: Contents, pairs: Pair[]): void {
  contents.pairs = pairs;
  contents.onChange?.();
}

class PairIterator {
  readonly #contents: Contents;
  readonly #kind: Kind;
  #index = 0;

  constructor(contents: Contents, kind: Kind) {
    this.#contents = contents;
    this.#kind = kind;
  }

  #item([name, value]: Pair): string | Pair {
    return this.#kind === 'pair' ? [name, value] : this.#kind === 'key' ? name : value;
  }

  next(): IteratorResult<string | Pair> {
    if (Object(this) !== this || !(#kind in this)) throw invalidThis('URLSearchParamsIterator');
    const pair = this.#contents.pairs[this.#index];
    if (pair === undefined) return { value: undefined, done: true };
    this.#index++;
    return { value: this.#item(pair), done: false };
  }

  [INSPECT](depth: number, options: InspectOptions): string {
    if (Object(this) !== this || !(#kind in this)) throw invalidThis('URLSearchParamsIterator');
    if (depth < 0) return options.stylize('[Object]', 'special');
    const rest = this.#contents.pairs.slice(this.#index).map((pair) => this.#item(pair));
    const inner = { ...options, depth };
    const items = rest.map((item) => inspectValue(item, inner));
    const name = 'URLSearchParams Iterator';
    return items.length === 0
      ? `${name} {  }`
      : listed(name, items, inspectValue(rest, inner).includes('\n'));
  }
}
Reflect.deleteProperty(PairIterator.prototype, 'constructor');
Object.setPrototypeOf(PairIterator.prototype, Iterator.prototype);
exposeInterface(PairIterator, 'URLSearchParams Iterator');

const matching = (name: unknown, value: unknown) => {
  const key = wellFormed(name);
  const wanted = value === undefined ? value : wellFormed(value);
  return (pair: Pair) => pair[0] === key && (wanted === undefined || pair[1] === wanted);
};

export class URLSearchParams {
  readonly #contents: Contents = { pairs: [], onChange: undefined };

  static {
    contentsOf = (params) => {
      if (typeof params !== 'object' || params === null || !(#contents in params))
        throw invalidThis('URLSearchParams');
      return params.#contents;
    };
  }

  constructor(init: unknown = undefined) {
    if (init === undefined) return;
    this.#contents.pairs =
      Object(init) === init ? pairsFrom(init as object) : parseQuery(wellFormed(init));
  }

  get size(): number {
    return contentsOf(this).pairs.length;
  }

  append(name: unknown, value: unknown): void {
    const contents = contentsOf(this);
    if (arguments.length < 2) throw missingArgs('name', 'value');
    contents.pairs.push([wellFormed(name), wellFormed(value)]);
    contents.onChange?.();
  }

  delete(name: unknown, value: unknown = undefined): void {
    const contents = contentsOf(this);
    if (arguments.length < 1) throw missingArgs('name');
    const matches = matching(name, value);
    change(
      contents,
      contents.pairs.filter((pair) => !matches(pair)),
    );
  }

  get(name: unknown): string | null {
    const { pairs } = contentsOf(this);
    if (arguments.length < 1) throw missingArgs('name');
    const key = wellFormed(name);
    for (const pair of pairs) if (pair[0] === key) return pair[1];
    return null;
  }

  getAll(name: unknown): string[] {
    const { pairs } = contentsOf(this);
    if (arguments.length < 1) throw missingArgs('name');
    return pairs.filter(matching(name, undefined)).map((pair) => pair[1]);
  }

  has(name: unknown, value: unknown = undefined): boolean {
    const { pairs } = contentsOf(this);
    if (arguments.length < 1) throw missingArgs('name');
    return pairs.some(matching(name, value));
  }

  set(name: unknown, value: unknown): void {
    const contents = contentsOf(this);
    if (arguments.length < 2) throw missingArgs('name', 'value');
    const entry: Pair = [wellFormed(name), wellFormed(value)];
    const { pairs } = contents;
    const first = pairs.findIndex((pair) => pair[0] === entry[0]);
    pairs[first < 0 ? pairs.length : first] = entry;
    change(
      contents,
      first < 0 ? pairs : pairs.filter((pair) => pair === entry || pair[0] !== entry[0]),
    );
  }

  sort(): void {
    const contents = contentsOf(this);
    change(
      contents,
      contents.pairs.sort(([left], [right]) => Number(left > right) - Number(left < right)),
    );
  }

  entries() {
    return new PairIterator(contentsOf(this), 'pair');
  }

  forEach(callback: unknown, receiver: unknown = undefined): void {
    const contents = contentsOf(this);
    checkFunction(callback, 'callback');
    for (let index = 0; index < contents.pairs.length; index++) {
      const [name, value] = contents.pairs[index];
      callback.call(receiver, value, name, this);
    }
  }

  keys() {
    return new PairIterator(contentsOf(this), 'key');
  }
  values() {
    return new PairIterator(contentsOf(this), 'value');
  }

  toString(): string {
    let query = '';
    for (const [name, value] of contentsOf(this).pairs)
      query += `${query && '&'}${encode(name)}=${encode(value)}`;
    return query;
  }

  [INSPECT](depth: number, options: InspectOptions): string {
    const { pairs } = contentsOf(this);
    if (depth < 0) return options.stylize('[Object]', 'special');
    const items = pairs.map((pair) => pair.map((text) => inspectValue(text, options)).join(' => '));
    const width = items.join(', ').replace(/\x1b\[\d+m/g, '').length;
    return listed(this.constructor.name, items, width > options.breakLength);
  }
}

exposeInterface(URLSearchParams);
markAsUncloneable(URLSearchParams.prototype);
Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, {
  value: URLSearchParams.prototype.entries,
  writable: true,
  configurable: true,
});

/** The parameters of a URL, which is told of each change. */
export function attach(search: string, onChange: () => void): URLSearchParams {
  const params = new URLSearchParams(search);
  contentsOf(params).onChange = onChange;
  return params;
}

export function replaceQuery(params: URLSearchParams, search: string): void {
  contentsOf(params).pairs = parseQuery(search);
}

import * as binding from '#binding/mime';

const token = (part: string, text: string) => binding.checkToken(part, text, text);
const lowerAscii = (name: unknown) => `${name}`.replace(/[A-Z]+/g, (run) => run.toLowerCase());

export class MIMEParams {
  #values = new Map<string, string>();

  delete(name: unknown): void {
    this.#values.delete(lowerAscii(name));
  }
  get(name: unknown): string | null {
    return this.#values.get(lowerAscii(name)) ?? null;
  }
  has(name: unknown): boolean {
    return this.#values.has(lowerAscii(name));
  }
  set(name: unknown, value: unknown): void {
    const key = token('parameter name', `${name}`);
    const text = `${value}`;
    binding.checkValue(text);
    this.#values.set(key, text);
  }
  *entries(): Generator<[string, string]> {
    yield* this.#values;
  }
  *keys(): Generator<string> {
    yield* this.#values.keys();
  }
  *values(): Generator<string> {
    yield* this.#values.values();
  }
  toString(): string {
    return Array.from(
      this.#values,
      ([name, value]) => `${name}=${binding.quoteIfNeeded(value)}`,
    ).join(';');
  }
}

export class MIMEType {
  #type: string;
  #subtype: string;
  #params = new MIMEParams();

  constructor(input: unknown) {
    const [type, subtype, parameters] = binding.parse(`${input}`);
    this.#type = type;
    this.#subtype = subtype;
    for (const [name, value] of parameters)
      if (!this.#params.has(name)) this.#params.set(name, value);
  }

  static parse(input: unknown): MIMEType | null {
    const text = `${input}`;
    try {
      return new MIMEType(text);
    } catch {
      return null;
    }
  }

  get type(): string {
    return this.#type;
  }
  set type(value: unknown) {
    this.#type = token('type', `${value}`);
  }
  get subtype(): string {
    return this.#subtype;
  }
  set subtype(value: unknown) {
    this.#subtype = token('subtype', `${value}`);
  }
  get essence(): string {
    return `${this.#type}/${this.#subtype}`;
  }
  get params(): MIMEParams {
    return this.#params;
  }
  toString(): string {
    const parameters = this.#params.toString();
    return parameters === '' ? this.essence : `${this.essence};${parameters}`;
  }
}

const alias = (target: object, key: PropertyKey, value: unknown) =>
  Object.defineProperty(target, key, { value, writable: true, configurable: true });
alias(MIMEParams.prototype, Symbol.iterator, MIMEParams.prototype.entries);
alias(MIMEParams.prototype, 'toJSON', MIMEParams.prototype.toString);
alias(MIMEType.prototype, 'toJSON', MIMEType.prototype.toString);

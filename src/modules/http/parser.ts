// The meeting point of a native parser (http_binding.cc) and the connection that owns it.
import * as binding from '#binding/http';
import { Buffer } from '#buffer/index';
import { checkBoolean, checkInteger, checkOneOf } from '#internal/arguments';
import { invalidArgValue } from '#internal/errors';
import { flag, option } from '#internal/options';
import { receivedBytes } from '#net/handle';

export type Parser = binding.MessageParser;

// A head's summary: the bits of `Head::Flag`, then the version, then the method or the status.
export const KEEPS_ALIVE = 1 << 0;
export const UPGRADES = 1 << 1;
export const IS_WHOLE = 1 << 2;
export const HAS_HOST = 1 << 3;
export const HAS_EXPECT = 1 << 4;
export const HAS_FRAMING = (1 << 5) | (1 << 6);
export const majorOf = (summary: number): number => (summary >> 8) & 15;
export const minorOf = (summary: number): number => (summary >> 12) & 15;
export const methodOrStatusOf = (summary: number): number => summary >> 16;

export const METHOD_NAMES: readonly string[] = binding.methods();

export interface ParseError extends Error {
  code: string;
  reason: string;
  bytesParsed: number;
  /** Absent where the fault is that the stream has ended. */
  rawPacket?: Uint8Array;
}

/** `fields` and `trailers` are packed as fields.ts reads them. */
export interface MessageOwner {
  onHead(summary: number, targetOrReason: string, fields: string): void;
  onBody(chunk: Uint8Array): void;
  /** Not called for a message whose head `IS_WHOLE`. */
  onComplete(trailers: string): void;
  onFault(error: ParseError): void;
  onSwitched(rest: Uint8Array): void;
}

export function onHead(owner: MessageOwner, summary: number, target: string, fields: string): void {
  owner.onHead(summary, target, fields);
}

// Of `MessageParser::Event`. The other two are known by their values.
const BODY = 0;
const SWITCHED = 3;

export function onEvent(
  owner: MessageOwner,
  event: number,
  value: unknown,
  code: string,
  reason: string,
  bytesParsed: number,
): void {
  if (typeof value === 'string') owner.onComplete(value);
  else if (event === BODY) owner.onBody(receivedBytes(value));
  else if (event === SWITCHED) owner.onSwitched(receivedBytes(value));
  else if (code === 'INVALID_EOF_STATE') {
    owner.onFault(
      Object.assign(new Error('Parse Error'), { bytesParsed, code: `HPE_${code}`, reason }),
    );
  } else {
    const details = { bytesParsed, code: `HPE_${code}`, reason, rawPacket: receivedBytes(value) };
    owner.onFault(Object.assign(new Error(`Parse Error: ${reason}`), details));
  }
}

/** For a stream that the parser cannot read natively. */
export function feed(parser: Parser, owner: MessageOwner, chunk: Uint8Array | string): void {
  parser.execute(owner, typeof chunk === 'string' ? Buffer.from(chunk) : chunk);
}

export interface ParserOptions {
  maxHeaderSize?: number;
  maxHeadersCount?: number | null;
  insecureHTTPParser?: boolean;
  httpValidation?: string;
  joinDuplicateHeaders?: boolean;
}

// In the order of `http1::Strictness`.
const LEVELS = ['strict', 'relaxed', 'insecure'];
const USUAL_FIELD_COUNT = 1000;
const LARGEST_LIMIT = 2 ** 30;

export const defaultMaxHeaderSize = Number(option('--max-http-header-size') ?? 16 * 1024);
const isInsecureByDefault = flag('--insecure-http-parser');
let hasWarned = false;

export function strictnessOf(options: ParserOptions): number {
  if (options.httpValidation !== undefined) return LEVELS.indexOf(options.httpValidation);
  if (options.insecureHTTPParser !== undefined) return options.insecureHTTPParser ? 2 : 0;
  if (!isInsecureByDefault) return 0;
  if (!hasWarned) process.emitWarning('Using insecure HTTP parsing');
  hasWarned = true;
  return 2;
}

/** Checks the options that servers and requests share, and copies them to `target`. */
export function adoptParserOptions(target: ParserOptions, options: ParserOptions): void {
  const { maxHeaderSize, insecureHTTPParser, httpValidation, joinDuplicateHeaders } = options;
  if (maxHeaderSize !== undefined) checkInteger(maxHeaderSize, 'maxHeaderSize', 0);
  if (insecureHTTPParser !== undefined)
    checkBoolean(insecureHTTPParser, 'options.insecureHTTPParser');
  if (httpValidation !== undefined) {
    checkOneOf(httpValidation, 'options.httpValidation', LEVELS);
    if (insecureHTTPParser !== undefined) {
      const reason = 'cannot be used together with options.insecureHTTPParser';
      throw invalidArgValue('options.httpValidation', httpValidation, reason);
    }
  }
  if (joinDuplicateHeaders !== undefined)
    checkBoolean(joinDuplicateHeaders, 'options.joinDuplicateHeaders');
  target.maxHeaderSize = maxHeaderSize;
  target.insecureHTTPParser = insecureHTTPParser;
  target.httpValidation = httpValidation;
  target.joinDuplicateHeaders = joinDuplicateHeaders;
}

export function createParser(readsRequests: boolean, options: ParserOptions): Parser {
  const usable = (limit: number) => (limit > 0 ? Math.min(limit, LARGEST_LIMIT) : 0);
  const count =
    typeof options.maxHeadersCount === 'number' ? options.maxHeadersCount : USUAL_FIELD_COUNT;
  const size = options.maxHeaderSize || defaultMaxHeaderSize;
  return binding.createParser(readsRequests, usable(size), usable(count), strictnessOf(options));
}

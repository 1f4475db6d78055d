import * as openssl from '#binding/openssl';
import * as binding from '#binding/secure_context';
import { type Options, VIEWS } from '#crypto/inputs';
import { checkArray, checkInt32, checkInteger, checkString, checkView } from '#internal/arguments';
import {
  invalidArgType,
  invalidArgValue,
  notProvided,
  plainError,
  typeError,
} from '#internal/errors';
import './authorities';
import { defaults } from './defaults';

export type Context = binding.SecureContext;
export interface SecureContext {
  context: Context;
}

/** The options that shape a context, as opposed to one connection. */
export const CONTEXT_OPTIONS =
  `allowPartialTrustChain ca cert certificateCompression ciphers clientCertEngine crl dhparam ecdhCurve
  honorCipherOrder key maxVersion minVersion passphrase pfx privateKeyEngine privateKeyIdentifier
  secureOptions secureProtocol sessionIdContext sessionTimeout sigalgs ticketKeys`.split(/\s+/);

const VERSIONS = new Map<unknown, number>([
  ['TLSv1', openssl.TLS1_VERSION],
  ['TLSv1.1', openssl.TLS1_1_VERSION],
  ['TLSv1.2', openssl.TLS1_2_VERSION],
  ['TLSv1.3', openssl.TLS1_3_VERSION],
]);

function versionNumber(given: unknown, fallback: string, bound: string): number {
  const version = VERSIONS.get(given ?? fallback);
  if (version !== undefined) return version;
  throw typeError(
    'ERR_TLS_INVALID_PROTOCOL_VERSION',
    `${JSON.stringify(given ?? fallback)} is not a valid ${bound} TLS protocol version`,
  );
}

function versionRange(method: unknown, minVersion: unknown, maxVersion: unknown): [number, number] {
  const conflict = method && (minVersion ?? maxVersion);
  if (method && conflict != null) {
    throw typeError(
      'ERR_TLS_PROTOCOL_VERSION_CONFLICT',
      `TLS protocol version ${JSON.stringify(conflict)} conflicts with secureProtocol ${JSON.stringify(method)}`,
    );
  }
  const min = versionNumber(minVersion, defaults.DEFAULT_MIN_VERSION, 'minimum');
  const max = versionNumber(maxVersion, defaults.DEFAULT_MAX_VERSION, 'maximum');
  if (!method || typeof method !== 'string') return [min, max];
  const family = /^(\w+?)(?:_server|_client)?_method$/.exec(`${method}`)?.[1];
  if (family === 'TLS') return [0, openssl.TLS1_3_VERSION];
  if (family === 'SSLv23') return [min, openssl.TLS1_2_VERSION];
  const only = VERSIONS.get(family?.replace('_', '.'));
  if (only !== undefined && only !== openssl.TLS1_3_VERSION) return [only, only];
  const isRetired = family === 'SSLv2' || family === 'SSLv3';
  throw typeError(
    'ERR_TLS_INVALID_PROTOCOL_METHOD',
    isRetired ? `${family} methods disabled` : `Unknown method: ${method}`,
  );
}

export function SecureContext(
  this: unknown,
  method?: unknown,
  secureOptions?: unknown,
  minVersion?: unknown,
  maxVersion?: unknown,
): SecureContext {
  const self: SecureContext =
    this instanceof SecureContext ? this : Object.create(SecureContext.prototype);
  if (secureOptions) checkInteger(secureOptions, 'secureOptions');
  const options = Number(
    BigInt.asUintN(Number(secureOptions) < 0 ? 32 : 53, BigInt((secureOptions as number) || 0)),
  );
  self.context = binding.create(...versionRange(method, minVersion, maxVersion), options);
  return self;
}

function pemOf(value: unknown, name: string): string | ArrayBufferView {
  if (typeof value === 'string' || ArrayBuffer.isView(value)) return value;
  throw invalidArgType(`options.${name}`, ['string', ...VIEWS], value);
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : value ? [value] : []);

function textOption(options: Options, name: string): string | undefined {
  const value = options[name] ?? undefined;
  if (value !== undefined) checkString(value, `options.${name}`);
  return value;
}

function splitCiphers(list: string): [suites: string, older: string] {
  const names = list.split(':').filter(Boolean);
  if (names.length === 0) throw invalidArgValue('options.ciphers', list);
  const isSuite = (name: string) => /^!?TLS_/.test(name);
  return [names.filter(isSuite).join(':'), names.filter((name) => !isSuite(name)).join(':')];
}

function setIdentity(context: Context, options: Options): void {
  for (const cert of listOf(options.cert)) context.setCert(pemOf(cert, 'cert'));
  for (const key of listOf(options.key)) {
    const { pem = key, passphrase = options.passphrase }: Options = Array.isArray(options.key)
      ? Object(key)
      : {};
    const text = pemOf(pem, 'key');
    context.setKey(text, textOption({ passphrase }, 'passphrase'));
  }
  for (const pfx of listOf(options.pfx)) {
    const { buf = pfx, passphrase }: Options = Object(pfx);
    const secret = passphrase || options.passphrase;
    if (typeof buf !== 'string' && !ArrayBuffer.isView(buf))
      throw plainError('ERR_CRYPTO_OPERATION_FAILED', 'Unable to load PFX certificate');
    context.loadPKCS12(buf, secret ? pemOf(secret, 'passphrase') : undefined);
  }
}

function setKeyExchange(context: Context, options: Options): void {
  const { ecdhCurve = defaults.DEFAULT_ECDH_CURVE, dhparam } = options;
  const sigalgs = textOption(options, 'sigalgs');
  if (sigalgs === '') throw invalidArgValue('options.sigalgs', sigalgs);
  if (sigalgs !== undefined) context.setSigalgs(sigalgs);
  checkString(ecdhCurve, 'options.ecdhCurve');
  if (ecdhCurve !== 'auto') context.setECDHCurve(ecdhCurve);
  if (!dhparam) return;
  const bits = context.setDHParam(dhparam === 'auto' ? undefined : pemOf(dhparam, 'dhparam'));
  if (bits > 0 && bits < 2048)
    process.emitWarning('DH parameter is less than 2048 bits', 'SecurityWarning');
}

export function checkTicketKeys(keys: unknown, name: string): asserts keys is ArrayBufferView {
  checkView(keys, name);
  if (keys.byteLength !== 48)
    throw invalidArgValue(name, keys.byteLength, 'must be exactly 48 bytes');
}

function setSessions(context: Context, options: Options): void {
  const { ticketKeys, sessionTimeout } = options;
  const scope = textOption(options, 'sessionIdContext');
  if (scope !== undefined) context.setSessionIdContext(scope);
  if (ticketKeys != null) {
    checkTicketKeys(ticketKeys, 'options.ticketKeys');
    context.setTicketKeys(ticketKeys);
  }
  if (sessionTimeout != null) {
    checkInt32(sessionTimeout, 'options.sessionTimeout', 0);
    context.setSessionTimeout(sessionTimeout);
  }
}

function refuseUnsupported(options: Options): void {
  const { privateKeyIdentifier, privateKeyEngine } = options;
  const certificateCompression = options.certificateCompression ?? [];
  checkArray(certificateCompression, 'options.certificateCompression');
  for (const [index, name] of certificateCompression.entries()) {
    if (name === 'zlib' || name === 'brotli' || name === 'zstd')
      throw notProvided('certificate compression');
    throw invalidArgValue(
      `options.certificateCompression[${index}]`,
      name,
      "must be 'zlib', 'brotli', or 'zstd'",
    );
  }
  if (privateKeyIdentifier != null && privateKeyEngine == null)
    throw invalidArgValue('options.privateKeyEngine', privateKeyEngine);
  if (privateKeyIdentifier != null && options.key)
    throw invalidArgValue('options.privateKeyIdentifier', privateKeyIdentifier);
  const ofKey = privateKeyIdentifier == null ? [] : ['privateKeyIdentifier', 'privateKeyEngine'];
  const engines = [...ofKey, 'clientCertEngine'].filter((name) => options[name] != null);
  for (const name of engines) {
    if (typeof options[name] !== 'string')
      throw invalidArgType(`options.${name}`, ['string', 'null', 'undefined'], options[name]);
  }
  if (engines.length > 0)
    throw plainError(
      'ERR_CRYPTO_CUSTOM_ENGINE_NOT_SUPPORTED',
      'Custom engines not supported by this OpenSSL',
    );
}

export function createSecureContext(given?: unknown): SecureContext {
  const options = (given || {}) as Options;
  if (typeof options !== 'object') throw invalidArgType('options', 'Object', options);
  const [suites, older] = splitCiphers(textOption(options, 'ciphers') || defaults.DEFAULT_CIPHERS);
  const { secureOptions, maxVersion } = options;
  let { minVersion } = options;
  // With only TLS 1.3's ciphers, offering an older version could only fail.
  if (
    older === '' &&
    !options.secureProtocol &&
    (maxVersion ?? defaults.DEFAULT_MAX_VERSION) === 'TLSv1.3'
  )
    minVersion = 'TLSv1.3';
  const made = SecureContext(options.secureProtocol, secureOptions, minVersion, maxVersion);
  const { context } = made;
  if (options.honorCipherOrder) context.setOptions(openssl.SSL_OP_CIPHER_SERVER_PREFERENCE);
  if (suites !== '') context.setCipherSuites(suites);
  context.setCiphers(older);
  if (!options.ca) context.addRootCerts();
  for (const ca of listOf(options.ca)) context.addCACert(pemOf(ca, 'ca'));
  if (options.allowPartialTrustChain) context.setAllowPartialTrustChain();
  setIdentity(context, options);
  setKeyExchange(context, options);
  for (const crl of listOf(options.crl)) context.addCRL(pemOf(crl, 'crl'));
  setSessions(context, options);
  refuseUnsupported(options);
  return made;
}

/** Scripts may replace it on the module, whose exports this object is. */
export const contextMaker = Object.assign(defaults, { createSecureContext });

/** The native context of a SecureContext, or of such a context itself. Undefined for all else. */
export function contextOf(value: unknown): Context | undefined {
  const context = Object(value).context ?? value;
  return typeof Object(context).addCACert === 'function' ? context : undefined;
}

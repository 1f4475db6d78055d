import * as binding from '#binding/certificate';
import * as keys from '#binding/key';
import type { Buffer } from '#buffer/index';
import { checkBoolean, checkInt32, checkObject, checkString } from '#internal/arguments';
import { kClone } from '#internal/cloning';
import { inspectValue, invalidArgType, invalidArgValue } from '#internal/errors';
import { binaryOf, bytesOf, digestOf, type Options, toBigInt, VIEWS, viewOf } from './inputs';
import { handleOf, isKeyObject, type KeyObject, privateKey, publicKey } from './key_object';

export type CertificateHandle = binding.CertificateHandle;

const fingerprint = (handle: CertificateHandle, digest: string) =>
  binding.fingerprint(handle, digestOf(digest, 'digest'));

/** A name that occurs more than once gets an array. */
function nameObject(handle: CertificateHandle, ofIssuer: boolean): object {
  const names: Record<string, string | string[]> = Object.create(null);
  for (const [key, value] of binding.nameEntries(handle, ofIssuer))
    names[key] = key in names ? [names[key], value].flat() : value;
  return names;
}

function keyFacts(handle: CertificateHandle): Options {
  let key: keys.KeyHandle;
  try {
    key = binding.publicKey(handle);
  } catch {
    return {}; // The rest of the certificate is still worth having.
  }
  const type = keys.typeOf(key);
  const bits = keys.bitsOf(key);
  if (type === 'rsa') {
    const [, n, e] = keys.writeJwk(key).map(([, text]) => bytesOf(text, 'part', 'base64url'));
    const hex = (bytes: ArrayBufferView) => toBigInt(viewOf(bytes)).toString(16).toUpperCase();
    return {
      modulus: hex(n),
      exponent: `0x${hex(e)}`,
      bits,
      pubkey: keys.write(key, false, 'spki'),
    };
  }
  const curve = type === 'ec' ? (keys.detailsOf(key)[0]?.[1] as string | undefined) : undefined;
  return curve
    ? {
        bits,
        pubkey: keys.writeRaw(key, 'raw-public', false),
        asn1Curve: curve,
        nistCurve: keys.nistName(curve),
      }
    : {};
}

export function accessObject(text: string | undefined): object | undefined {
  if (text === undefined) return undefined;
  const methods: Record<string, string[]> = Object.create(null);
  for (const [, method, location] of text.matchAll(/^([^\n:]*):(.*)$/gm)) {
    methods[method] = [
      ...(methods[method] ?? []),
      location.startsWith('"') ? JSON.parse(location) : location,
    ];
  }
  return methods;
}

/** What `getPeerCertificate` returns. */
export function legacyObject(handle: CertificateHandle): Options {
  const { modulus, exponent, pubkey, bits, asn1Curve, nistCurve } = keyFacts(handle);
  return {
    subject: nameObject(handle, false),
    issuer: nameObject(handle, true),
    subjectaltname: binding.alternativeNames(handle),
    infoAccess: accessObject(binding.accessDescriptions(handle)),
    ca: binding.isAuthority(handle),
    modulus,
    exponent,
    pubkey,
    bits,
    valid_from: binding.validity(handle, false)[0],
    valid_to: binding.validity(handle, true)[0],
    fingerprint: fingerprint(handle, 'sha1'),
    fingerprint256: fingerprint(handle, 'sha256'),
    fingerprint512: fingerprint(handle, 'sha512'),
    ext_key_usage: binding.extendedUsages(handle),
    serialNumber: binding.serialNumber(handle),
    raw: binding.der(handle),
    asn1Curve,
    nistCurve,
  };
}

function matchFlags(options: unknown = {}): number {
  checkObject(options, 'options');
  const flag = (name: string, usual: boolean, bit: number) => {
    const { [name]: value = usual } = options as Options;
    checkBoolean(value, `options.${name}`);
    return value === usual ? 0 : bit;
  };
  const { subject = 'default' } = options as Options;
  checkString(subject, 'options.subject');
  const flags =
    flag('wildcards', true, binding.NO_WILDCARDS) |
    flag('partialWildcards', true, binding.NO_PARTIAL_WILDCARDS) |
    flag('multiLabelWildcards', false, binding.MULTI_LABEL_WILDCARDS) |
    flag('singleLabelSubdomains', false, binding.SINGLE_LABEL_SUBDOMAINS);
  if (subject === 'default') return flags;
  if (subject !== 'always' && subject !== 'never')
    throw invalidArgValue('options.subject', subject);
  return (
    flags | (subject === 'always' ? binding.ALWAYS_CHECK_SUBJECT : binding.NEVER_CHECK_SUBJECT)
  );
}

function keyOfType(key: unknown, type: string): keys.KeyHandle {
  if (!isKeyObject(key)) throw invalidArgType('pkey', 'KeyObject', key);
  if (key.type !== type) throw invalidArgValue('pkey', key);
  return handleOf(key);
}

const SHOWN =
  `subject subjectAltName issuer infoAccess validFrom validTo validFromDate validToDate fingerprint
  fingerprint256 fingerprint512 keyUsage serialNumber signatureAlgorithm signatureAlgorithmOid`.split(
    /\s+/,
  );
const kChain = Symbol('chain');

export class X509Certificate {
  #handle: CertificateHandle;
  #issuer: X509Certificate | undefined;
  #publicKey: KeyObject | undefined;
  #raw: Buffer | undefined;

  constructor(data: unknown, chain?: { [kChain]: CertificateHandle[] }) {
    const [handle, ...issuers] = chain?.[kChain] ?? [];
    if (!handle && typeof data !== 'string' && !ArrayBuffer.isView(data))
      throw invalidArgType('buffer', ['string', ...VIEWS], data);
    this.#handle = handle ?? binding.parse(data as string);
    this.#issuer = certificateOf(issuers);
  }

  get subject(): string | undefined {
    return binding.nameText(this.#handle, false) || undefined;
  }
  get subjectAltName(): string | undefined {
    return binding.alternativeNames(this.#handle);
  }
  get issuer(): string | undefined {
    return binding.nameText(this.#handle, true) || undefined;
  }
  get issuerCertificate(): X509Certificate | undefined {
    return this.#issuer;
  }
  get infoAccess(): string | undefined {
    return binding.accessDescriptions(this.#handle);
  }
  get validFrom(): string {
    return binding.validity(this.#handle, false)[0];
  }
  get validTo(): string {
    return binding.validity(this.#handle, true)[0];
  }
  get validFromDate(): Date {
    return new Date(binding.validity(this.#handle, false)[1]);
  }
  get validToDate(): Date {
    return new Date(binding.validity(this.#handle, true)[1]);
  }
  get fingerprint(): string {
    return fingerprint(this.#handle, 'sha1');
  }
  get fingerprint256(): string {
    return fingerprint(this.#handle, 'sha256');
  }
  get fingerprint512(): string {
    return fingerprint(this.#handle, 'sha512');
  }
  get keyUsage(): string[] | undefined {
    return binding.extendedUsages(this.#handle);
  }
  get serialNumber(): string {
    return binding.serialNumber(this.#handle);
  }
  get signatureAlgorithm(): string | undefined {
    return binding.signatureAlgorithm(this.#handle)[0];
  }
  get signatureAlgorithmOid(): string {
    return binding.signatureAlgorithm(this.#handle)[1];
  }
  get raw(): Buffer {
    this.#raw ??= binding.der(this.#handle);
    return this.#raw;
  }
  get ca(): boolean {
    return binding.isAuthority(this.#handle);
  }
  get publicKey(): KeyObject {
    this.#publicKey ??= publicKey(binding.publicKey(this.#handle));
    return this.#publicKey;
  }

  toString(): string {
    return binding.pem(this.#handle);
  }
  toJSON(): string {
    return this.toString();
  }
  toLegacyObject(): object {
    return legacyObject(this.#handle);
  }

  checkHost(name: unknown, options?: unknown): string | undefined {
    checkString(name, 'name');
    return binding.checkHost(this.#handle, name, matchFlags(options));
  }
  checkEmail(email: unknown, options?: unknown): string | undefined {
    checkString(email, 'email');
    return binding.checkEmail(this.#handle, email, matchFlags(options)) ? email : undefined;
  }
  checkIP(ip: unknown, options?: unknown): string | undefined {
    checkString(ip, 'ip');
    return binding.checkAddress(this.#handle, ip, matchFlags(options)) ? ip : undefined;
  }
  checkIssued(other: object): boolean {
    if (!(#handle in Object(other))) throw invalidArgType('otherCert', 'X509Certificate', other);
    return binding.wasIssuedBy(this.#handle, (other as X509Certificate).#handle);
  }
  checkPrivateKey(key: unknown): boolean {
    return binding.belongsTo(this.#handle, keyOfType(key, 'private'));
  }
  verify(key: unknown): boolean {
    return binding.wasSignedBy(this.#handle, keyOfType(key, 'public'));
  }

  [kClone]() {
    return { unit: '#crypto/x509', reviver: 'reviveCertificate', data: binding.der(this.#handle) };
  }

  [Symbol.for('nodejs.util.inspect.custom')](
    depth: number,
    options: { depth: number | null },
  ): unknown {
    if (depth < 0) return this;
    const shown = Object.fromEntries(SHOWN.map((name) => [name, Reflect.get(this, name)]));
    return `X509Certificate ${inspectValue(shown, { ...options, depth: options.depth == null ? null : options.depth - 1 })}`;
  }
}

/** The first of a chain, whose `issuerCertificate` is the next. */
export function certificateOf(chain: CertificateHandle[]): X509Certificate | undefined {
  return chain.length > 0 ? new X509Certificate(undefined, { [kChain]: chain }) : undefined;
}

export const reviveCertificate = (der: Uint8Array): X509Certificate => new X509Certificate(der);

export function parsePKCS12(bundle: unknown, options: unknown = {}): object {
  const bytes = binaryOf(bundle, 'bundle', ['ArrayBuffer', 'TypedArray', 'DataView', 'Buffer']);
  checkObject(options, 'options');
  const { passphrase } = options as Options;
  const [key, certificate, others] = binding.parseBundle(
    bytes,
    passphrase === undefined ? passphrase : bytesOf(passphrase, 'options.passphrase'),
  );
  return {
    privateKey: key ? privateKey(key) : null,
    certificate: certificate ? certificateOf([certificate]) : null,
    additionalCertificates: others.map((other) => certificateOf([other])),
  };
}

function readSpkac(spkac: unknown, encoding: unknown) {
  const bytes = bytesOf(spkac, 'spkac', encoding);
  checkInt32(bytes.byteLength, 'spkac.byteLength');
  return binding.readSpkac(bytes);
}

const bytesOrEmpty = (text: string | undefined) =>
  text === undefined ? '' : bytesOf(text, 'text');
const spkacMethods = {
  exportChallenge: (spkac: unknown, encoding?: unknown) =>
    bytesOrEmpty(readSpkac(spkac, encoding)?.[0]),
  exportPublicKey: (spkac: unknown, encoding?: unknown) =>
    bytesOrEmpty(readSpkac(spkac, encoding)?.[1]),
  verifySpkac: (spkac: unknown, encoding?: unknown) => readSpkac(spkac, encoding)?.[2] ?? false,
};

export function Certificate(this: unknown): unknown {
  return this instanceof Certificate ? this : Object.create(Certificate.prototype);
}
Object.assign(Certificate, spkacMethods);
Object.assign(Certificate.prototype, spkacMethods);

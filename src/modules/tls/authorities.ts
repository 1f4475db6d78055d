// The certificate authorities that are believed by default. spindle ships none of its own, so
// Node's "bundled" ones are the system's.
import { pem } from '#binding/certificate';
import * as binding from '#binding/secure_context';
import { checkArray, checkString } from '#internal/arguments';
import { invalidArgType, invalidArgValue, plainError } from '#internal/errors';
import { writeOutput } from '#process/output';

type Certificates = ReturnType<typeof binding.parseCertificates>;

function readExtras(): Certificates {
  const path = process.env.NODE_EXTRA_CA_CERTS;
  if (!path) return [];
  try {
    const { readFileSync } = require('#module/builtins').loadBuiltin('fs') as {
      readFileSync(path: string): Uint8Array;
    };
    return binding.parseCertificates(readFileSync(path));
  } catch (error) {
    const { code, message } = error as Error & { code?: string };
    writeOutput(
      2,
      `Warning: Ignoring extra certs from \`${path}\`, load failed: ${code === 'ENOENT' ? 'No such file or directory' : message}\n`,
    );
    return [];
  }
}

const extras = readExtras();
binding.setDefaultTrust(true, extras);

const asPem = (certificates: Certificates) => certificates.map((certificate) => pem(certificate));
const LISTS: Partial<Record<string, () => string[]>> = {
  system: () => asPem(binding.systemCertificates()),
  bundled: () => getCACertificates('system').map((text) => text.trimEnd()),
  extra: () => asPem(extras),
  default: () => [...getCACertificates('bundled'), ...getCACertificates('extra')],
};
const listed = new Map<string, readonly string[]>();

export function getCACertificates(type: unknown = 'default'): readonly string[] {
  checkString(type, 'type');
  const list = Object.hasOwn(LISTS, type) && LISTS[type];
  if (!list) throw invalidArgValue('type', type);
  return listed.getOrInsertComputed(type, () => Object.freeze([...new Set(list())]));
}

/** Changes whenever the default authorities do. */
export const trust = { generation: 0 };

export function setDefaultCACertificates(given: unknown): void {
  checkArray(given, 'certs');
  for (const [index, item] of given.entries()) {
    if (typeof item !== 'string' && !ArrayBuffer.isView(item))
      throw invalidArgType(`certs[${index}]`, ['string', 'ArrayBufferView'], item);
  }
  const certificates = given.flatMap((item) => binding.parseCertificates(item as string));
  if (given.length > 0 && certificates.length === 0)
    throw plainError(
      'ERR_CRYPTO_OPERATION_FAILED',
      'No valid certificates found in the provided array',
    );
  binding.setDefaultTrust(false, certificates);
  listed.set('default', Object.freeze([...new Set(asPem(certificates))]));
  trust.generation++;
}

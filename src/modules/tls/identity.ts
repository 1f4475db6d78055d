// Whether a certificate is for the host that was asked for: RFC 6125.
import { codedError } from '#internal/errors';
import { isIP } from '#net/addresses';

interface Certificate {
  subject?: { CN?: string | string[] };
  subjectaltname?: string;
}

const labelsOf = (name: string) =>
  name
    .replace(/\.$/, '')
    .replace(/[A-Z]+/g, (run) => run.toLowerCase())
    .split('.');

/** A wildcard stands within the first label only, and never for a whole domain such as `*.com`. */
function matches(host: string[], pattern: string): boolean {
  const labels = labelsOf(pattern);
  if (labels.length !== host.length || labels.some((label) => !/^[\x21-\x7f]+$/.test(label)))
    return false;
  if (labels.some((label, index) => index > 0 && label !== host[index])) return false;
  const [prefix, suffix, extra] = labels[0].split('*');
  if (suffix === undefined || labels[0].includes('xn--')) return labels[0] === host[0];
  if (extra !== undefined || labels.length < 3) return false;
  return (
    host[0].length >= Math.max(prefix.length + suffix.length, 1) &&
    host[0].startsWith(prefix) &&
    host[0].endsWith(suffix)
  );
}

/** A name that holds a comma or a quote is written as a JSON string. */
function alternativeNames(list: string, kind: string): string[] {
  const entries = list.match(/(?:"(?:\\.|[^"\\])*"|[^,"]|,(?! ))+/g) ?? [];
  if (entries.join(',') !== list) {
    throw codedError(
      SyntaxError,
      'ERR_TLS_CERT_ALTNAME_FORMAT',
      'Invalid subject alternative name string',
    );
  }
  return entries
    .map((entry) => entry.replace(/^ /, ''))
    .filter((entry) => entry.startsWith(kind))
    .map((entry) => entry.slice(kind.length))
    .map((name) => (name.startsWith('"') ? JSON.parse(name) : name));
}

function canonicalIP(address: string): string {
  if (isIP(address) !== 6) return address;
  return new (require('#net/socket_address').SocketAddress)({ address, family: 'ipv6' }).address;
}

function mismatch(
  host: string,
  { subject, subjectaltname: list }: Certificate,
): string | undefined {
  const subjectaltname = list ?? '';
  if (isIP(host)) {
    const addresses = alternativeNames(subjectaltname, 'IP Address:').filter(isIP).map(canonicalIP);
    return addresses.includes(canonicalIP(host))
      ? undefined
      : `IP: ${host} is not in the cert's list: ${addresses.join(', ')}`;
  }
  // Other scripts have dots of their own, across which a wildcard must not reach.
  const dialled = /[\x80-\uffff]/.test(host) ? require('#url/domains').domainToASCII(host) : host;
  const isMatch = (pattern: string) => matches(labelsOf(dialled), pattern);
  const names = alternativeNames(subjectaltname, 'DNS:');
  if (names.length > 0)
    return names.some(isMatch)
      ? undefined
      : `Host: ${host}. is not in the cert's altnames: ${subjectaltname}`;
  if (!subject?.CN) return 'Cert does not contain a DNS name';
  return [subject.CN].flat().some(isMatch)
    ? undefined
    : `Host: ${host}. is not cert's CN: ${subject.CN}`;
}

export function checkServerIdentity(hostname: unknown, cert: Certificate): Error | undefined {
  const host = `${hostname}`.replace(/\.$/, '');
  const reason = mismatch(host, cert);
  if (reason === undefined) return undefined;
  return codedError(
    Error,
    'ERR_TLS_CERT_ALTNAME_INVALID',
    `Hostname/IP does not match certificate's altnames: ${reason}`,
    { reason, host, cert },
  );
}

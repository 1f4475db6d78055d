import { missingArgs } from '#internal/errors';
import { URL } from './url';

/** Empty for what is no valid host. */
export function domainToASCII(domain: unknown): string {
  if (arguments.length === 0) throw missingArgs('domain');
  const hostAfter = (start: string) =>
    Object.assign(new URL(`ws://${start}`), { hostname: domain }).hostname;
  // The setter ignores a bad host, so only a good one gives the same from two beginnings.
  const host = hostAfter('a');
  return host === hostAfter('b') ? host : '';
}

export function domainToUnicode(domain: unknown): string {
  if (arguments.length === 0) throw missingArgs('domain');
  const host = domainToASCII(domain);
  return host.includes('xn--') ? require('#punycode/codec').toUnicode(host) : host;
}

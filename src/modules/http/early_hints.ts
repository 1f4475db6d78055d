import { invalidArgValue } from '#internal/errors';

const LINK = /^<[^>\r\n]*>(?:\s*;\s*[^;"\s]+(?:=(")?[^;"\s]*\1)?)*$/;

/** The value of a 103 response's Link header, from one link or a list of them. */
export function linkHeader(given: unknown): string {
  const links = [given].flat();
  for (const link of links) {
    if (typeof link === 'string' && LINK.test(link)) continue;
    const reason = 'must be an array or string of format "</styles.css>; rel=preload; as=style"';
    throw invalidArgValue('hints', link, reason);
  }
  return links.join(', ');
}

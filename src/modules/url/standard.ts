// The whole URL Standard, for what quick_parser.h leaves alone. It is slow to load.
import whatwg from 'whatwg-url';

export function parse(input: string, base: string): string | undefined {
  try {
    return new whatwg.URL(input, base || undefined).href;
  } catch {
    return undefined;
  }
}

export function withPart(href: string, part: string, value: string): string {
  const url = new whatwg.URL(href);
  url[part] = value;
  return url.href;
}

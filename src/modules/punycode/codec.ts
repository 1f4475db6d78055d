import * as binding from '#binding/punycode';

export const ucs2 = {
  decode: (text: string): number[] =>
    Array.from(text, (character) => character.codePointAt(0) as number),
  encode: (points: number[]): string => points.map((point) => String.fromCodePoint(point)).join(''),
};

export const encode = (text: string): string => binding.encode(ucs2.decode(text));
export const decode = (text: string): string => ucs2.encode(binding.decode(text));

/** In an email address, only the domain is converted. */
function convertLabels(name: string, convert: (label: string) => string): string {
  const start = name.indexOf('@') + 1;
  return (
    name.slice(0, start) +
    name
      .slice(start)
      .split(/[.\u3002\uff0e\uff61]/)
      .map(convert)
      .join('.')
  );
}

export const toASCII = (name: string): string =>
  convertLabels(name, (label) => (/[^\0-\x7f]/.test(label) ? `xn--${encode(label)}` : label));
export const toUnicode = (name: string): string =>
  convertLabels(name, (label) =>
    label.startsWith('xn--') ? decode(label.slice(4).toLowerCase()) : label,
  );

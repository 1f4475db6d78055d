import * as extracted from 'node-inspect-extracted';

export interface Inspect {
  (value: unknown, options?: object | boolean, depth?: number | null, colors?: boolean): string;
  custom: symbol;
  colors: Record<string, [open: number, close: number]>;
  styles: Record<string, unknown>;
  defaultOptions: Record<string, unknown>;
}

const loaded = extracted as unknown as {
  inspect: Inspect;
  format(...values: unknown[]): string;
  formatWithOptions(options: unknown, ...values: unknown[]): string;
  getStringWidth(text: string, ignoresEscapes?: boolean): number;
  stripVTControlCharacters(text: string): string;
};

export const inspect = loaded.inspect;
export const format = loaded.format;
export const formatWithOptions = loaded.formatWithOptions;
export const getStringWidth = loaded.getStringWidth;
export const stripVTControlCharacters = loaded.stripVTControlCharacters;

// The package is minified, and custom inspectors are handed this very function.
for (const [name, value] of Object.entries({ inspect, stripVTControlCharacters })) {
  Object.defineProperty(value, 'name', { value: name });
}

import { parse } from 'cjs-module-lexer';

/** The names that CommonJS source can be seen to export, without running it. */
export function scanExports(source: string): { exports: string[]; reexports: string[] } {
  try {
    return parse(source);
  } catch {
    return { exports: [], reexports: [] };
  }
}

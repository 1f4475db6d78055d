// Type stripping. Types become spaces, so every line and column stays where it was.
import { transformSync } from 'amaro';
import { checkObject, checkOneOf, checkString } from '#internal/arguments';
import { warnOfExperiment } from '#internal/deprecate';
import { codedError, plainError } from '#internal/errors';

interface Complaint {
  code?: string;
  message: string;
  snippet?: string;
  startLine?: number;
}

function strip(source: string, filename: string): string {
  try {
    return transformSync(source, { mode: 'strip-only', filename }).code;
  } catch (thrown) {
    const { code, message, snippet, startLine } = thrown as Complaint;
    if (code !== 'UnsupportedSyntax' && code !== 'InvalidSyntax') throw thrown;
    const kind = code === 'UnsupportedSyntax' ? 'UNSUPPORTED' : 'INVALID';
    const error = codedError(SyntaxError, `ERR_${kind}_TYPESCRIPT_SYNTAX`, message);
    error.stack = `${filename}:${startLine}\n${snippet}\n${error.stack}`;
    throw error;
  }
}

export function stripModule(source: string, path: string): string {
  if (path.includes('/node_modules/')) {
    throw plainError(
      'ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING',
      `Stripping types is currently unsupported for files under node_modules, for "${path}"`,
    );
  }
  return strip(source, path);
}

export function stripTypeScriptTypes(code: unknown, options: unknown = {}): string {
  warnOfExperiment('stripTypeScriptTypes');
  checkString(code, 'code');
  checkObject(options, 'options');
  const { mode = 'strip', sourceMap, sourceUrl = '' } = options as Record<string, unknown>;
  checkOneOf(mode, 'options.mode', ['strip']);
  checkOneOf(sourceMap, 'options.sourceMap', [false, undefined]);
  checkString(sourceUrl, 'options.sourceUrl');
  return strip(code, sourceUrl) + (sourceUrl ? `\n\n//# sourceURL=${sourceUrl}` : '');
}

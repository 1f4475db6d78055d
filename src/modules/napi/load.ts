// `process.dlopen`.
import { endAddons, load } from '#binding/napi';
import { plainError, typeError } from '#internal/errors';
import { flag } from '#internal/options';
import { addLastStep } from '#process/exit';

const RTLD_LAZY = 1;

export function dlopen(module: { exports: unknown }, filename: string, flags?: number): void {
  if (flag('--no-addons')) {
    throw plainError(
      'ERR_DLOPEN_DISABLED',
      'Cannot load native addon because loading addons is disabled.',
    );
  }
  if (filename === undefined)
    throw typeError('ERR_MISSING_ARGS', 'process.dlopen needs at least 2 arguments');
  if (module.exports == null) throw new TypeError('Cannot convert undefined or null to object');
  const path = String(filename);
  const exports = Object(module.exports);
  const url = require('#url/file').pathToFileURL(path).href;
  addLastStep(endAddons);
  const made = load(path, url, flags === undefined ? RTLD_LAZY : flags | 0, exports);
  if (made !== exports) module.exports = made;
}

/** For what a thread-safe function of an addon older than Node-API 10 throws. */
export function warnOfException(error: unknown): void {
  if (flag('--force-node-api-uncaught-exceptions-policy')) throw error;
  process.emitWarning(
    'Uncaught Node-API callback exception detected, please run node with option ' +
      '--force-node-api-uncaught-exceptions-policy=true to handle those exceptions properly.',
    'DeprecationWarning',
    'DEP0168',
  );
}

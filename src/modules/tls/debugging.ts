// What --trace-tls and --tls-keylog do to each socket.
import type { Buffer } from '#buffer/index';
import { flag, option } from '#internal/options';
import type { TLSSocket } from './socket';

const keyLogFile = option('--tls-keylog');
const warned = new Set<string>();

function warn(message: string): void {
  if (!warned.has(message)) process.emitWarning(message);
  warned.add(message);
}

function logKey(line: Buffer): void {
  warn(
    `Using --tls-keylog makes TLS connections insecure by writing secret key material to file ${keyLogFile}`,
  );
  const { appendFile } = require('#module/builtins').loadBuiltin('fs') as {
    appendFile: AnyFunction;
  };
  appendFile(keyLogFile, line, { mode: 0o600 }, (error: Error | null) => {
    if (error) warn(`Failed to write TLS keylog: ${error}`);
  });
}

/** The socket's own `enableTrace` option overrules the flag. */
export function debugAsAsked(socket: TLSSocket, enableTrace: unknown): void {
  const isFlagged = enableTrace == null && flag('--trace-tls');
  if (isFlagged) warn('Enabling --trace-tls can expose sensitive data in the resulting log.');
  if (isFlagged || enableTrace) socket.enableTrace();
  if (keyLogFile) socket.on('keylog', logKey);
}

// The `node:` modules. Each is the default export of NAME/index.ts, or for `a/b` of a/b.ts.
import { plainError } from '#internal/errors';

const NAMES = `_http_agent _http_client _http_common _http_incoming _http_outgoing _http_server
  _tls_common _tls_wrap assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram
  diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector
  inspector/promises module net os path path/posix path/win32 perf_hooks process punycode
  querystring readline readline/promises repl stream stream/consumers stream/promises stream/web
  string_decoder sys timers timers/promises tls trace_events tty url util util/types v8 vm wasi
  worker_threads zlib`.split(/\s+/);
const PREFIXED_ONLY = ['node:sea', 'node:sqlite', 'node:test', 'node:test/reporters'];

function unitOf(name: string): string {
  if (name.startsWith('_')) return name.replace(/^_(\w+?)_/, '#$1/legacy/');
  if (name === 'sys') return '#util/index';
  return name.includes('/') ? `#${name}` : `#${name}/index`;
}

const units = new Map<string, string>([
  ...NAMES.flatMap(
    (name): Array<[string, string]> => [
      [name, unitOf(name)],
      [`node:${name}`, unitOf(name)],
    ],
  ),
  ...PREFIXED_ONLY.map((name): [string, string] => [name, unitOf(name.slice('node:'.length))]),
  ['spindle:pool', '#pool/index'],
]);

export const builtinModules: readonly string[] = Object.freeze([...NAMES, ...PREFIXED_ONLY]);

export const withdrawBuiltin = (name: string): boolean => units.delete(name);

export function isBuiltin(name: unknown): boolean {
  return units.has(name as string);
}

export const unknownBuiltin = (name: string): Error =>
  plainError('ERR_UNKNOWN_BUILTIN_MODULE', `No such built-in module: ${name}`);

export function loadBuiltin(name: string): object {
  const unit = units.get(name);
  if (unit === undefined) throw unknownBuiltin(name);
  if (name === 'sys' || name === 'node:sys')
    require('#internal/deprecate').warnOnce(
      'DEP0025',
      'sys is deprecated. Use `node:util` instead.',
    );
  return (require(unit as keyof Units) as { default: object }).default;
}

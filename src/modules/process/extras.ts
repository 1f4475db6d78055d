// Seldom-used members of `process`.
import { checkString } from '#internal/arguments';
import { optionList } from '#internal/options';
import { isBuiltin, loadBuiltin } from '#module/builtins';
import { writeDescriptor } from './output';

export const _preload_modules = [...optionList('--require')];

export function getBuiltinModule(id: unknown): object | undefined {
  checkString(id, 'id');
  return isBuiltin(id) ? loadBuiltin(id) : undefined;
}

function callRefMethod(target: unknown, name: 'ref' | 'unref'): void {
  const holder = Object(target);
  const method = holder[Symbol.for(`nodejs.${name}`)] ?? holder[name];
  if (typeof method === 'function') method.call(target);
}
export const ref = (target: unknown): void => callRefMethod(target, 'ref');
export const unref = (target: unknown): void => callRefMethod(target, 'unref');

export const openStdin = (): unknown => process.stdin.resume();

export function _rawDebug(...args: unknown[]): void {
  writeDescriptor(2, `${require('#util/inspect').format(...args)}\n`);
}

export function setSourceMapsEnabled(enabled: unknown): void {
  require('#module/source_maps').setSourceMapsSupport(enabled, {
    nodeModules: true,
    generatedCode: true,
  });
}

// Runs a program's first file.
import { enableDynamicImport } from '#binding/commonjs';
import { absolutePath, urlOfPath } from '#binding/resolver';
import { flag, optionList } from '#internal/options';
import { loading, Module, moduleAt } from './commonjs';
import { formatOf } from './formats';

export function preload(): void {
  enableDynamicImport();
  if (flag('--require')) preloadModules(optionList('--require'));
}

export function preloadModules(requests: unknown): void {
  if (!Array.isArray(requests)) return;
  const parent = moduleAt('[preload]', 'internal/preload');
  loading.isPreloading = true;
  try {
    for (const request of requests) parent.require(request);
  } finally {
    loading.isPreloading = false;
  }
}

export const hasModulePreloads = (): boolean => flag('--import') || flag('--experimental-loader');

Module.runMain = function runMain(path = process.argv[1]) {
  const filename = Module._findPath(absolutePath(path), null, true);
  if (hasModulePreloads() || (filename && formatOf(filename)?.startsWith('module'))) {
    require('#module/esm').runEntry(urlOfPath(filename || absolutePath(path)));
  } else {
    Module._load(path, null, true);
  }
};

import * as binding from '#binding/vm';
import {
  checkArray,
  checkBoolean,
  checkObject,
  checkOneOf,
  checkString,
  checkStringArray,
} from '#internal/arguments';
import { invalidArgType } from '#internal/errors';
import { defineLazy } from '#internal/lazy';
import { flag } from '#internal/options';
import { referrerFor, USE_MAIN_CONTEXT_DEFAULT_LOADER } from './importers';
import { checkContext, checkedOrigin, checkedRun, isContext, type Options } from './options';

const DONT_CONTEXTIFY = Symbol('vm_context_no_contextify');
const kParsingContext = Symbol('parsing context');

const asOptions = (given: unknown): Options =>
  typeof given === 'string' ? { filename: given } : { ...(given as Options) };

function createContext(sandbox: unknown = {}, options: unknown = {}): object {
  if (sandbox !== DONT_CONTEXTIFY && isContext(sandbox)) return sandbox as object;
  checkObject(options, 'options');
  const { name = '', origin, codeGeneration = {}, microtaskMode } = options as Options;
  checkString(name, 'options.name');
  if (origin !== undefined) checkString(origin, 'options.origin');
  checkObject(codeGeneration, 'options.codeGeneration');
  const { strings = true, wasm = true } = codeGeneration as Options;
  checkBoolean(strings, 'options.codeGeneration.strings');
  checkBoolean(wasm, 'options.codeGeneration.wasm');
  checkOneOf(microtaskMode, 'options.microtaskMode', ['afterEvaluate', undefined]);
  const referrer = referrerFor((options as Options).importModuleDynamically, () => made);
  const given = sandbox === DONT_CONTEXTIFY ? undefined : sandbox;
  const made: object = binding.createContext(given, strings, wasm, microtaskMode !== undefined);
  binding.setReferrer(made, referrer);
  return made;
}

/** The `...InNewContext` calls give a context's options under other names. */
function newContextFor(sandbox: unknown, options: Options | undefined): object {
  const { contextName, contextOrigin, contextCodeGeneration, microtaskMode } = options ?? {};
  if (contextName !== undefined) checkString(contextName, 'options.contextName');
  if (contextOrigin !== undefined) checkString(contextOrigin, 'options.contextOrigin');
  if (contextCodeGeneration !== undefined) {
    checkObject(contextCodeGeneration, 'options.contextCodeGeneration');
    for (const [key, value] of Object.entries(contextCodeGeneration)) {
      if (value !== undefined) checkBoolean(value, `options.contextCodeGeneration.${key}`);
    }
  }
  if (microtaskMode !== undefined) checkString(microtaskMode, 'options.microtaskMode');
  return createContext(sandbox, {
    codeGeneration: contextCodeGeneration,
    microtaskMode,
    importModuleDynamically: options?.importModuleDynamically,
  });
}

function cacheReport(
  origin: ReturnType<typeof checkedOrigin>,
  wasRejected: boolean,
  produce: () => Uint8Array,
): object {
  return {
    ...(origin.cachedData !== undefined && { cachedDataRejected: wasRejected }),
    ...(origin.produceCachedData && { cachedData: produce(), cachedDataProduced: true }),
  };
}

class Script {
  readonly #native: binding.NativeScript;

  constructor(code: unknown, given: unknown = {}) {
    const source = `${code}`;
    if (typeof given !== 'string') checkObject(given, 'options');
    const options = asOptions(given);
    const { filename = 'evalmachine.<anonymous>' } = options;
    const origin = checkedOrigin(options, filename);
    const referrer = referrerFor(options.importModuleDynamically, () => this);
    const context = Reflect.get(options, kParsingContext);
    const [native, wasRejected, sourceMapURL, sourceURL] = binding.compileScript(
      source,
      { ...origin, referrer },
      origin.cachedData,
      context,
    );
    this.#native = native;
    Object.assign(
      this,
      cacheReport(origin, wasRejected, () => native.createCache()),
      { sourceURL, sourceMapURL },
    );
  }

  static #nativeOf(script: Script): binding.NativeScript {
    if (!(#native in Object(script))) throw new TypeError('Illegal invocation');
    return script.#native;
  }

  runInThisContext(options?: unknown): unknown {
    return Script.#nativeOf(this).run(undefined, ...checkedRun(options));
  }

  runInContext(sandbox: unknown, options?: unknown): unknown {
    checkContext(sandbox, 'contextifiedObject', 'vm.Context');
    return Script.#nativeOf(this).run(sandbox, ...checkedRun(options));
  }

  runInNewContext(sandbox?: unknown, options?: Options): unknown {
    return this.runInContext(newContextFor(sandbox, options), options);
  }

  createCachedData(): Uint8Array {
    return this.#native.createCache();
  }
}

function runInContext(code: unknown, sandbox: unknown, given?: unknown): unknown {
  checkContext(sandbox, 'contextifiedObject', 'vm.Context');
  const options = { ...asOptions(given), [kParsingContext]: sandbox };
  return new Script(code, options).runInContext(sandbox, options);
}

function runInNewContext(code: unknown, sandbox?: unknown, given?: unknown): unknown {
  return runInContext(code, newContextFor(sandbox, asOptions(given)), given);
}

function runInThisContext(code: unknown, given?: unknown): unknown {
  const options = typeof given === 'string' ? asOptions(given) : given;
  return new Script(code, options).runInThisContext(options);
}

/** Runs a script whose `import()` goes to the default loader. */
export function runWithLoader(code: string, filename: string): unknown {
  return binding
    .compileScript(code, { name: filename }, undefined, undefined)[0]
    .run(undefined, undefined, false);
}

function compileFunction(
  code: unknown,
  parameters: unknown = [],
  options: unknown = {},
): AnyFunction {
  checkString(code, 'code');
  checkObject(options, 'options');
  checkStringArray(parameters, 'params');
  const {
    filename = '',
    parsingContext,
    contextExtensions = [],
    importModuleDynamically,
  } = options as Options;
  const origin = checkedOrigin(options as Options, filename);
  if (parsingContext !== undefined && !binding.isContext(parsingContext)) {
    throw invalidArgType('options.parsingContext', 'Context', parsingContext);
  }
  checkArray(contextExtensions, 'options.contextExtensions');
  const extensions = contextExtensions.map((extension, index) => {
    checkObject(extension, `options.contextExtensions[${index}]`);
    return extension;
  });
  const referrer: symbol | undefined = referrerFor(importModuleDynamically, () => compiled);
  const [compiled, wasRejected] = binding.compileFunction(
    code,
    { ...origin, referrer },
    origin.cachedData,
    parsingContext,
    parameters,
    extensions,
  );
  return Object.assign(
    compiled,
    cacheReport(origin, wasRejected, () => binding.functionCache(compiled)),
  );
}

function measureMemory(options: unknown = {}): Promise<unknown> {
  require('#internal/deprecate').warnOfExperiment('vm.measureMemory');
  checkObject(options, 'options');
  const { mode = 'summary', execution = 'default' } = options as Options;
  checkOneOf(mode, 'options.mode', ['summary', 'detailed']);
  checkOneOf(execution, 'options.execution', ['default', 'eager']);
  const measured = binding.measureMemory(mode === 'detailed', execution === 'eager');
  if (execution !== 'eager') return measured;
  // V8's own tasks do not keep the loop alive.
  const hold = require('#timers/index').setInterval(() => {}, 1000);
  return measured.finally(() => hold.close());
}

const vm = {
  Script,
  createContext,
  createScript: (code: unknown, options?: unknown): Script => new Script(code, options),
  runInContext,
  runInNewContext,
  runInThisContext,
  isContext,
  compileFunction,
  measureMemory,
  constants: Object.freeze({ __proto__: null, USE_MAIN_CONTEXT_DEFAULT_LOADER, DONT_CONTEXTIFY }),
};
if (flag('--experimental-vm-modules')) {
  for (const name of ['Module', 'SourceTextModule', 'SyntheticModule'] as const) {
    defineLazy(vm, name, () => require('#vm/modules')[name]);
  }
}
export default vm;

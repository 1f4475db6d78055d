// `vm.SourceTextModule` and `vm.SyntheticModule`.
import * as binding from '#binding/esm';
import { callWithin } from '#binding/vm';
import { type InspectOptions, inspectAs, INSPECT } from '#internal/web_interface';
import { checkArray, checkFunction, checkObject, checkString } from '#internal/arguments';
import { warnOfExperiment } from '#internal/deprecate';
import {
  invalidArgType,
  invalidArgValue,
  invalidThis,
  plainError,
  typeError,
} from '#internal/errors';
import { type Attributes, attributesFrom } from '#module/records';
import { referrerFor } from './importers';
import { checkContext, checkedOrigin, checkedRun, type Options } from './options';

const STATUSES = ['unlinked', 'linking', 'linked', 'evaluating', 'evaluated', 'errored'];
const kRecord = Symbol('record');
const unnamedCounts = new WeakMap<object, number>();

function nextIdentifier(context: object = globalThis): string {
  const count = unnamedCounts.get(context) ?? 0;
  unnamedCounts.set(context, count + 1);
  return `vm:module(${count})`;
}

function recordOf(module: Module): number {
  if (module?.[kRecord] === undefined) throw invalidThis('Module');
  return module[kRecord];
}

const wrongStatus = (text: string) => plainError('ERR_VM_MODULE_STATUS', `Module status ${text}`);

interface Request {
  specifier: string;
  attributes: Attributes;
  phase: string;
}

export class Module {
  declare [kRecord]: number;
  readonly #identifier: string;
  readonly #context: unknown;
  #isLinking = false;
  #linkError: { error: unknown } | undefined;

  constructor(options: unknown = {}) {
    warnOfExperiment('VM Modules');
    if (new.target === Module) throw new TypeError('Module is not a constructor');
    checkObject(options, 'options');
    const { context, identifier: given } = options as Options;
    if (context !== undefined) {
      checkObject(context, 'context');
      checkContext(context, 'options.context', 'vm.Context');
    }
    const identifier = given === undefined ? nextIdentifier(context) : given;
    checkString(identifier, 'options.identifier');
    this.#identifier = identifier;
    this.#context = context;
  }

  get identifier(): string {
    if (!(#identifier in Object(this))) throw invalidThis('Module');
    return this.#identifier;
  }

  get context(): unknown {
    if (!(#context in Object(this))) throw invalidThis('Module');
    return this.#context;
  }

  get namespace(): object {
    return binding.namespaceOf(recordOf(this));
  }

  get status(): string {
    const status = STATUSES[binding.status(recordOf(this))];
    if (this.#linkError) return 'errored';
    return this.#isLinking && status === 'unlinked' ? 'linking' : status;
  }

  get error(): unknown {
    recordOf(this);
    if (this.status !== 'errored') throw wrongStatus('must be errored');
    return this.#linkError ? this.#linkError.error : binding.failure(recordOf(this));
  }

  async link(linker: unknown): Promise<void> {
    recordOf(this);
    checkFunction(linker, 'linker');
    if (this.status === 'linked') {
      throw plainError('ERR_VM_MODULE_ALREADY_LINKED', 'Module has already been linked');
    }
    if (this.status !== 'unlinked') throw wrongStatus('must be unlinked');
    await this.#linkGraph(linker);
    this.#isLinking = false;
    binding.instantiate(recordOf(this));
  }

  async #linkGraph(linker: AnyFunction): Promise<void> {
    this.#isLinking = true;
    const linkOne = async ({ specifier, attributes }: Request) => {
      const module = await linker(specifier, this, { attributes, assert: attributes });
      checkLinkable(module, this);
      if (module.status === 'errored') {
        const message = `request for '${specifier}' resolved to an errored module`;
        throw Object.assign(plainError('ERR_VM_MODULE_LINK_FAILURE', message), {
          cause: module.error,
        });
      }
      if (module.status === 'unlinked') await module.#linkGraph(linker);
      return module[kRecord];
    };
    try {
      binding.link(recordOf(this), await Promise.all(requestsOf(this).map(linkOne)));
    } catch (error) {
      this.#linkError = { error };
      throw error;
    }
  }

  /** A module without top-level `await` has been evaluated, and the promise settled, on return. */
  evaluate(options?: unknown): Promise<void> {
    try {
      const record = recordOf(this);
      const [limit] = checkedRun(options);
      const done = callWithin(limit, () => binding.evaluate(record)) as Promise<void>;
      // A context with its own microtasks would never run the reactions to its promise.
      if (this.status === 'errored') {
        done.catch(() => {});
        throw this.error;
      }
      return binding.awaits(record, true) ? done : Promise.resolve();
    } catch (error) {
      return Promise.reject(error);
    }
  }

  [INSPECT](depth: number, options: InspectOptions): string {
    const { status, identifier, context } = this;
    if (depth < 0) return `[${this.constructor.name}]`;
    return inspectAs(this.constructor.name, { status, identifier, context }, depth, {
      ...options,
      breakLength: 1,
    } as InspectOptions);
  }
}

function checkLinkable(module: unknown, importer: Module): asserts module is Module {
  if (!(module instanceof Module)) {
    throw plainError('ERR_VM_MODULE_NOT_MODULE', 'Provided module is not an instance of Module');
  }
  if (module.context !== importer.context) {
    throw plainError('ERR_VM_MODULE_DIFFERENT_CONTEXT', 'Linked modules must use the same context');
  }
}

function requestsOf(module: Module): Request[] {
  const record = recordOf(module);
  if (!(module instanceof SourceTextModule)) return [];
  return binding.requests(record).map(([specifier, pairs]) => ({
    __proto__: null,
    specifier,
    attributes: attributesFrom(pairs),
    phase: 'evaluation',
  }));
}

export class SourceTextModule extends Module {
  #requests: readonly Request[] | undefined;
  #specifiers: readonly string[] | undefined;

  constructor(source: unknown, options: Options = {}) {
    checkString(source, 'sourceText');
    super(options);
    const { initializeImportMeta = () => {}, importModuleDynamically } = options;
    checkFunction(initializeImportMeta, 'options.initializeImportMeta');
    const referrer = referrerFor(importModuleDynamically, () => this);
    const origin = { ...checkedOrigin(options, this.identifier), referrer };
    const fillMeta = (meta: object) => initializeImportMeta(meta, this);
    this[kRecord] = binding.compile(source, origin, fillMeta, this.context, origin.cachedData);
  }

  get moduleRequests(): readonly Request[] {
    recordOf(this);
    this.#requests ??= Object.freeze(requestsOf(this).map((request) => Object.freeze(request)));
    return this.#requests;
  }

  get dependencySpecifiers(): readonly string[] {
    const requests = this.moduleRequests;
    this.#specifiers ??= Object.freeze(requests.map((request) => request.specifier));
    return this.#specifiers;
  }

  linkRequests(modules: unknown): void {
    checkArray(modules, 'modules');
    const { length } = requestsOf(this);
    if (modules.length !== length)
      throw typeError(
        'ERR_MODULE_LINK_MISMATCH',
        `Expected ${length} modules, got ${modules.length}`,
      );
    const records = modules.map((module) => {
      checkLinkable(module, this);
      return module[kRecord];
    });
    binding.link(recordOf(this), records);
  }

  instantiate(): void {
    if (binding.status(recordOf(this)) < binding.INSTANTIATED) binding.instantiate(recordOf(this));
  }

  hasTopLevelAwait(): boolean {
    return binding.awaits(recordOf(this), false);
  }

  hasAsyncGraph(): boolean {
    if (binding.status(recordOf(this)) < binding.INSTANTIATED)
      throw wrongStatus('must be instantiated');
    return binding.awaits(recordOf(this), true);
  }

  createCachedData(): Uint8Array {
    return binding.createCache(recordOf(this));
  }
}

export class SyntheticModule extends Module {
  constructor(names: unknown, evaluate: unknown, options?: unknown) {
    if (!Array.isArray(names) || !names.every((name) => typeof name === 'string'))
      throw invalidArgType('exportNames', 'Array of unique strings', names);
    const repeated = names.find((name, index) => names.indexOf(name) !== index);
    if (repeated !== undefined)
      throw invalidArgValue(`exportNames.${repeated}`, repeated, 'is duplicated');
    checkFunction(evaluate, 'evaluateCallback');
    super(options);
    this[kRecord] = binding.synthesize(
      this.identifier,
      names,
      () => evaluate.call(this),
      this.context,
    );
    binding.instantiate(recordOf(this));
  }

  /** It has no imports, and is linked from the start. */
  override async link(): Promise<void> {}

  setExport(name: unknown, value: unknown): void {
    recordOf(this);
    checkString(name, 'name');
    binding.setExport(recordOf(this), name, value);
  }
}

// `vm.SourceTextModule` and `vm.SyntheticModule`.
import * as binding from '#binding/esm';
import { callWithin } from '#binding/vm';
import {
  checkArray,
  checkFunction,
  checkObject,
  checkString,
  checkStringArray,
} from '#internal/arguments';
import { invalidArgType, invalidArgValue, notProvided, plainError } from '#internal/errors';
import { type Attributes, attributesFrom } from '#module/records';
import { referrerFor } from './importers';
import { checkContext, checkedOrigin, checkedRun, type Options } from './options';

const STATUSES = ['unlinked', 'linking', 'linked', 'evaluating', 'evaluated', 'errored'];
const kRecord = Symbol('record');
let unnamedCount = 0;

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
    if (new.target === Module) throw new TypeError('Module is not a constructor');
    checkObject(options, 'options');
    const { context, identifier = `vm:module(${unnamedCount++})` } = options as Options;
    if (context !== undefined) {
      checkObject(context, 'context');
      checkContext(context, 'options.context', 'vm.Context');
    }
    checkString(identifier, 'options.identifier');
    this.#identifier = identifier;
    this.#context = context;
  }

  get identifier(): string {
    return this.#identifier;
  }

  get context(): unknown {
    return this.#context;
  }

  get namespace(): object {
    return binding.namespaceOf(this[kRecord]);
  }

  get status(): string {
    if (this.#linkError) return 'errored';
    const status = STATUSES[binding.status(this[kRecord])];
    return this.#isLinking && status === 'unlinked' ? 'linking' : status;
  }

  get error(): unknown {
    if (this.status !== 'errored') throw wrongStatus('must be errored');
    return this.#linkError ? this.#linkError.error : binding.failure(this[kRecord]);
  }

  async link(linker: unknown): Promise<void> {
    checkFunction(linker, 'linker');
    if (this.status === 'linked') {
      throw plainError('ERR_VM_MODULE_ALREADY_LINKED', 'Module has already been linked');
    }
    if (this.status !== 'unlinked') throw wrongStatus('must be unlinked');
    await this.#linkGraph(linker);
    binding.instantiate(this[kRecord]);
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
      binding.link(this[kRecord], await Promise.all(requestsOf(this).map(linkOne)));
    } catch (error) {
      this.#linkError = { error };
      throw error;
    }
  }

  async evaluate(options?: unknown): Promise<void> {
    const [limit] = checkedRun(options);
    await callWithin(limit, () => binding.evaluate(this[kRecord]));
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
  if (!(module instanceof SourceTextModule)) return [];
  return binding.requests(module[kRecord]).map(([specifier, pairs]) => ({
    __proto__: null,
    specifier,
    attributes: attributesFrom(pairs),
    phase: 'evaluation',
  }));
}

export class SourceTextModule extends Module {
  constructor(source: unknown, options: Options = {}) {
    checkString(source, 'sourceText');
    super(options);
    const { initializeImportMeta = () => {}, importModuleDynamically } = options;
    checkFunction(initializeImportMeta, 'options.initializeImportMeta');
    const referrer = referrerFor(importModuleDynamically, () => this);
    const origin = { ...checkedOrigin(options, this.identifier), referrer };
    const fillMeta = (meta: object) => initializeImportMeta(meta, this);
    this[kRecord] = binding.compile(source, origin, fillMeta, this.context);
  }

  get moduleRequests(): readonly Request[] {
    return Object.freeze(requestsOf(this));
  }

  get dependencySpecifiers(): readonly string[] {
    return Object.freeze(requestsOf(this).map((request) => request.specifier));
  }

  linkRequests(modules: unknown): void {
    checkArray(modules, 'modules');
    if (modules.length !== requestsOf(this).length) {
      const message = 'Modules to be linked must match the module requests of the SourceTextModule';
      throw plainError('ERR_MODULE_LINK_MISMATCH', message);
    }
    const records = modules.map((module) => {
      checkLinkable(module, this);
      return module[kRecord];
    });
    binding.link(this[kRecord], records);
  }

  instantiate(): void {
    if (binding.status(this[kRecord]) < binding.INSTANTIATED) binding.instantiate(this[kRecord]);
  }

  hasTopLevelAwait(): boolean {
    return binding.awaits(this[kRecord], false);
  }

  hasAsyncGraph(): boolean {
    if (binding.status(this[kRecord]) < binding.INSTANTIATED)
      throw wrongStatus('must be instantiated');
    return binding.awaits(this[kRecord], true);
  }

  createCachedData(): never {
    throw notProvided('code caches for vm modules');
  }
}

export class SyntheticModule extends Module {
  constructor(names: unknown, evaluate: unknown, options?: unknown) {
    if (!Array.isArray(names))
      throw invalidArgType('exportNames', 'Array of unique strings', names);
    checkStringArray(names, 'exportNames');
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
    binding.instantiate(this[kRecord]);
  }

  /** It has no imports, and is linked from the start. */
  override async link(): Promise<void> {}

  setExport(name: unknown, value: unknown): void {
    checkString(name, 'name');
    binding.setExport(this[kRecord], name, value);
  }
}

/** Loads a built-in unit on first use: the way to be lazy, and to break an import cycle. */
declare function require<Id extends keyof Units>(id: Id): Units[Id];

declare const process: import('#process/object').Process;

interface ErrorConstructor {
  captureStackTrace(target: object, above?: unknown): void;
  stackTraceLimit: number;
  prepareStackTrace?: (error: Error, sites: CallSite[]) => unknown;
}

interface CallSite {
  getFileName(): string | undefined;
  getScriptNameOrSourceURL(): string | undefined;
  getFunctionName(): string | null;
  getMethodName(): string | null;
  getTypeName(): string | null;
  getLineNumber(): number | null;
  getColumnNumber(): number | null;
  isAsync(): boolean;
  isConstructor(): boolean;
}

// biome-ignore lint/suspicious/noExplicitAny: a script's function may take and return anything.
type AnyFunction = (...args: any[]) => any;

declare module '#binding/extras' {
  export function getContinuationPreservedEmbedderData(): unknown;
  export function setContinuationPreservedEmbedderData(value: unknown): void;
}

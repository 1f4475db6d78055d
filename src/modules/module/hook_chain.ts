// Runs customisation hooks in a chain: the last one registered goes first.
import { codedError, describeReceived, plainError } from '#internal/errors';

export type Context = Record<string, unknown>;
export interface HookResult extends Context {
  url?: string;
  format?: string | null;
  source?: unknown;
}
export type Step = (input: string, context: Context) => HookResult;

function checked(result: HookResult, name: string, calledNext: boolean): HookResult {
  if (
    typeof result !== 'object' ||
    result === null ||
    (name === 'resolve' && typeof result.url !== 'string')
  ) {
    const wanted = name === 'resolve' ? 'an object with a URL string' : 'an object';
    const message = `Expected ${wanted} to be returned from the "${name}" hook but got ${describeReceived(result)}.`;
    throw codedError(TypeError, 'ERR_INVALID_RETURN_PROPERTY_VALUE', message);
  }
  if (calledNext || result.shortCircuit === true) return result;
  throw plainError(
    'ERR_LOADER_CHAIN_INCOMPLETE',
    `"${name}" did not call the next hook in its chain and did not explicitly signal a short circuit. ` +
      "If this is intentional, include `shortCircuit: true` in the hook's return.",
  );
}

/** With `isAsync`, hooks may return promises, and so does the step that this returns. */
export function chain(
  name: 'resolve' | 'load',
  hooks: AnyFunction[],
  last: Step,
  isAsync = false,
): Step {
  return hooks.reduce<Step>(
    (inner, hook) => (input, context) => {
      let calledNext = false;
      const next = (nextInput: string, changes?: Context) => {
        calledNext = true;
        const call = () => inner(nextInput, { ...context, ...changes });
        return isAsync ? Promise.try(call) : call();
      };
      const finish = (result: HookResult) => checked(result, name, calledNext);
      if (!isAsync) return finish(hook(input, context, next));
      return Promise.try(hook, input, context, next).then(finish) as unknown as HookResult;
    },
    last,
  );
}

export const defaultResolve: Step = (specifier, { parentURL, conditions }) => {
  const parent = (parentURL as string | undefined) ?? require('#module/esm').currentFolderUrl();
  return {
    url: require('#module/resolve').resolve(specifier, parent, [...(conditions as string[])]).url,
  };
};

export const defaultLoad: Step = (url, { format: hint }) => {
  const { compileUnlessModule } = require('#module/formats');
  const { format, source = null } = require('#module/resolve').load(url, hint as undefined);
  if (format !== 'javascript') return { format, source };
  try {
    return { format: compileUnlessModule(source ?? '', url) ? 'commonjs' : 'module', source };
  } catch {
    return { format: 'commonjs', source }; // A hook may yet turn it into JavaScript.
  }
};

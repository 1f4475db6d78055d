// `module.register`: asynchronous hooks run in a thread of their own, and the loader waits for it.
import { absolutePath, urlOfPath } from '#binding/resolver';
import { warnOnce } from '#internal/deprecate';
import { describeThrown, reviveThrown, type Thrown } from '#worker_threads/errors';
import { MessageChannel, type MessagePort, receiveMessageOnPort } from '#worker_threads/port';
import { conditionsFor } from './formats';
import { type Context, chain, defaultLoad, defaultResolve, type HookResult } from './hook_chain';
import { enableHooks, lastSteps } from './hooks';

type Request = ['resolve' | 'load' | 'register', string, Context];
type Reply = { result?: HookResult; thrown?: Thrown };

// The shared cells count replies, and say whether the thread has ended.
const ENDED = 1;
let connection: { port: MessagePort; replies: Int32Array<SharedArrayBuffer> } | undefined;

function ask(request: Request, transferList: object[] = []): HookResult {
  if (connection === undefined) {
    const { port1, port2 } = new MessageChannel();
    connection = { port: port1, replies: new Int32Array(new SharedArrayBuffer(8)) };
    const workerData = { port: port2, replies: connection.replies };
    const { startInternalWorker } = require('#worker_threads/worker');
    startInternalWorker('#module/threaded_hooks', { workerData, transferList: [port2] }).unref();
    lastSteps.resolve = (input, context) => ask(['resolve', input, context]);
    lastSteps.load = (input, context) => ask(['load', input, context]);
    enableHooks();
  }
  if (Atomics.load(connection.replies, ENDED) !== 0)
    throw new Error('The thread of the module hooks has ended');
  const seen = Atomics.load(connection.replies, 0);
  connection.port.postMessage(request, transferList);
  while (Atomics.load(connection.replies, 0) === seen) Atomics.wait(connection.replies, 0, seen);
  const { result = {}, thrown } = (receiveMessageOnPort(connection.port)?.message ?? {}) as Reply;
  if (thrown) throw reviveThrown(thrown);
  return result;
}

export function register(specifier: unknown, parent?: unknown, given?: Context): void {
  warnOnce('DEP0205', '`module.register()` is deprecated. Use `module.registerHooks()` instead.');
  const hasOptionsFirst = typeof parent === 'object' && parent !== null && !('href' in parent);
  const options = (hasOptionsFirst ? (parent as Context) : given) ?? {};
  const parentURL = String(
    (hasOptionsFirst ? options.parentURL : parent) ?? urlOfPath(absolutePath('[register]')),
  );
  ask(
    ['register', String(specifier), { parentURL, data: options.data }],
    options.transferList as object[],
  );
}

/** The hooks' thread. */
export function runInWorker({ port, replies }: NonNullable<typeof connection>): void {
  const hooks: Record<'resolve' | 'load', AnyFunction[]> = { resolve: [], load: [] };
  const run = (name: 'resolve' | 'load', input: string, context: Context) =>
    chain(
      name,
      hooks[name],
      name === 'resolve' ? defaultResolve : defaultLoad,
      true,
    )(input, context);

  async function serve([name, input, context]: Request): Promise<HookResult> {
    if (name !== 'register') {
      const { url, format, source, importAttributes } = await run(name, input, context);
      return { url, format, source, importAttributes };
    }
    const { url = '' } = await run('resolve', input, {
      ...context,
      conditions: conditionsFor('import'),
      importAttributes: {},
    });
    const module = (await require('#module/esm').importModule(url, url)) as Record<
      string,
      AnyFunction | undefined
    >;
    if (module.resolve) hooks.resolve.push(module.resolve);
    if (module.load) hooks.load.push(module.load);
    await module.initialize?.(context.data);
    return {};
  }

  function reply(message: Reply): void {
    port.postMessage(message);
    Atomics.add(replies, 0, 1);
    Atomics.notify(replies, 0);
    port.ref();
  }
  const fail = (error: unknown) => reply({ thrown: describeThrown(error) });

  port.on('message', (request: Request) => {
    port.unref(); // So that a hook that can never settle ends the thread.
    serve(request)
      .then((result) => reply({ result }))
      .catch(fail);
  });
  process.on('exit', (code: number) => {
    Atomics.store(replies, ENDED, 1);
    fail(new Error(`The thread of the module hooks ended with code ${code}`));
  });
}

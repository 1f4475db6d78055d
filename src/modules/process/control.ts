// The calls that change the whole process, and which a worker may therefore not make.
import * as credentials from '#binding/credentials';
import { chdir as changeFolder, cwd } from '#binding/process';
import { isMain } from '#binding/realm';
import * as binding from '#binding/system';
import { checkArray, checkObject, checkString, checkUint32 } from '#internal/arguments';
import { invalidArgType, invalidArgValue, typeError } from '#internal/errors';

const refusal = (what: string) =>
  typeError('ERR_WORKER_UNSUPPORTED_OPERATION', `${what} is not supported in workers`);

function mainOnly<Call extends AnyFunction>(name: string, call: Call): Call {
  if (isMain()) return Object.defineProperty(call, 'name', { value: name });
  const refuse = () => {
    throw refusal(`process.${name}()`);
  };
  return Object.assign(refuse, { disabled: true }) as unknown as Call;
}

function identity(id: unknown, name: string): string | number {
  if (typeof id === 'number') checkUint32(id, name);
  else if (typeof id !== 'string') throw invalidArgType(name, ['number', 'string'], id);
  return id;
}

const { getuid, geteuid, getgid, getegid, getgroups } = credentials;
export { getuid, geteuid, getgid, getegid, getgroups };
export const setuid = mainOnly('setuid', (id) => credentials.setUser(identity(id, 'id'), false));
export const seteuid = mainOnly('seteuid', (id) => credentials.setUser(identity(id, 'id'), true));
export const setgid = mainOnly('setgid', (id) => credentials.setGroup(identity(id, 'id'), false));
export const setegid = mainOnly('setegid', (id) => credentials.setGroup(identity(id, 'id'), true));

export const setgroups = mainOnly('setgroups', (groups: unknown) => {
  checkArray(groups, 'groups');
  credentials.setGroups(groups.map((group, index) => identity(group, `groups[${index}]`)));
});

export const initgroups = mainOnly('initgroups', (user: unknown, extra: unknown) =>
  credentials.initGroups(identity(user, 'user'), identity(extra, 'extraGroup')),
);

export const abort = mainOnly('abort', () => binding.abort());

export const chdir = mainOnly('chdir', (directory: unknown) => {
  checkString(directory, 'directory');
  let from = '';
  try {
    from = cwd();
  } catch {
    // Leaving a folder that has been removed is allowed.
  }
  changeFolder(from, directory);
});

export function umask(given?: unknown): number {
  if (given === undefined) return binding.umask();
  if (!isMain()) throw refusal('Setting process.umask()');
  if (typeof given === 'string' && !/^[0-7]+$/.test(given)) {
    throw invalidArgValue('mask', given, 'must be a 32-bit unsigned integer or an octal string');
  }
  const mask = typeof given === 'string' ? Number.parseInt(given, 8) : given;
  checkUint32(mask, 'mask');
  return binding.umask(mask);
}

export function execve(path: unknown, args: unknown = [], env: unknown = process.env): void {
  require('#internal/deprecate').warnOfExperiment('process.execve');
  if (!isMain()) throw refusal('Calling process.execve');
  const isPlain = (text: unknown): text is string =>
    typeof text === 'string' && !text.includes('\0');
  checkString(path, 'execPath');
  checkArray(args, 'args');
  for (const [index, word] of args.entries()) {
    if (!isPlain(word))
      throw invalidArgValue(`args[${index}]`, word, 'must be a string without null bytes');
  }
  checkObject(env, 'env');
  const variables = Object.entries(env);
  if (!variables.flat().every(isPlain)) {
    throw invalidArgValue(
      'env',
      env,
      'must be an object with string keys and values without null bytes',
    );
  }
  const pairs = variables.map((pair) => pair.join('='));
  const { channel } = require('#diagnostics_channel/index');
  channel('process.execve').publish({ execPath: path, args, env: pairs });
  require('#process/output').flushOutput();
  binding.execve(path, args as string[], pairs);
}

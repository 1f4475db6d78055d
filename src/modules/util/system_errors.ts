import { errnoTable } from '#binding/errors';
import { checkNumber } from '#internal/arguments';
import { outOfRange } from '#internal/errors';

export function getSystemErrorMap(): Map<number, [name: string, message: string]> {
  return new Map(errnoTable().map(([number, name, message]) => [number, [name, message]]));
}

const known = getSystemErrorMap();

function describe(errno: unknown, column: 0 | 1): string {
  checkNumber(errno, 'err');
  if (errno >= 0 || !Number.isSafeInteger(errno))
    throw outOfRange('err', 'a negative integer', errno);
  return known.get(errno)?.[column] ?? `Unknown system error ${errno}`;
}

export const getSystemErrorName = (errno: unknown): string => describe(errno, 0);
export const getSystemErrorMessage = (errno: unknown): string => describe(errno, 1);

export function _errnoException(errno: number, syscall: string, detail?: string): Error {
  const code = getSystemErrorName(errno);
  return Object.assign(new Error(`${syscall} ${code}${detail ? ` ${detail}` : ''}`), {
    errno,
    code,
    syscall,
  });
}

export function _exceptionWithHostPort(
  errno: number,
  syscall: string,
  address?: string,
  port?: number,
  local?: string,
): Error {
  const place = port && port > 0 ? `${address}:${port}` : address;
  const detail = [place, local && `- Local (${local})`].filter(Boolean).join(' ');
  return Object.assign(_errnoException(errno, syscall, detail), { address }, port ? { port } : {});
}

// The `stdio` option: what each of a child's descriptors is to be.
import { NOTHING, PIPE } from '#binding/child_process';
import { inspectValue, invalidArgValue, plainError, typeError } from '#internal/errors';
import type { Socket } from '#net/socket';

export interface StdioPlan {
  /** For each place: one of our descriptors, NOTHING or PIPE. */
  sources: number[];
  ipcIndex: number | undefined;
  /** Sockets of ours that the child is to use too, by place. */
  lent: Map<number, Socket>;
}

export function expandStdio(stdio: unknown): unknown[] {
  if (Array.isArray(stdio)) return stdio;
  if (['ignore', 'pipe', 'overlapped', 'inherit'].includes(stdio as string))
    return [stdio, stdio, stdio];
  throw invalidArgValue('stdio', stdio);
}

export function planStdio(stdio: unknown, isSync: boolean): StdioPlan {
  const entries = expandStdio(stdio || 'pipe');
  const plan: StdioPlan = { sources: [], ipcIndex: undefined, lent: new Map() };

  function sourceOf(entry: unknown, index: number): number {
    if (entry === 'ignore') return NOTHING;
    if (entry === 'pipe' || entry === 'overlapped') return PIPE;
    if (entry === 'inherit') return index;
    if (typeof entry === 'number') return entry >= 0 ? entry : PIPE;
    if (entry === 'ipc') {
      if (isSync)
        throw plainError('ERR_IPC_SYNC_FORK', 'IPC cannot be used with synchronous forks');
      if (plan.ipcIndex !== undefined)
        throw plainError('ERR_IPC_ONE_PIPE', 'Child process can have only one IPC pipe');
      plan.ipcIndex = index;
      return PIPE;
    }
    const { fd, _handle: handle } = Object(entry);
    if (typeof fd === 'number' && fd >= 0) return fd;
    if (handle?.fd >= 0) {
      if ('pause' in (entry as Socket)) plan.lent.set(index, entry as Socket);
      return handle.fd;
    }
    if (isSync || (typeof entry !== 'string' && !ArrayBuffer.isView(entry)))
      throw invalidArgValue('stdio', entry);
    throw typeError(
      'ERR_INVALID_SYNC_FORK_INPUT',
      `Asynchronous forks do not support Buffer, TypedArray, DataView or string input: ${inspectValue(entry)}`,
    );
  }

  for (let index = 0; index < Math.max(entries.length, 3); index++) {
    plan.sources.push(sourceOf(entries[index] ?? (index < 3 ? 'pipe' : 'ignore'), index));
  }
  return plan;
}

// Closes a database or a session that the script has let go of, or that is open when it ends. A
// database that is closed takes its write-ahead log back in.
import { addLastStep } from '#process/exit';

interface Closable {
  close(): void;
}

const open = new Set<Closable>();

export function closeQuietly(handle: Closable): void {
  open.delete(handle);
  try {
    handle.close();
  } catch {
    // It was closed already.
  }
}

const collected = new FinalizationRegistry(closeQuietly);
const closeAll = (): void => open.forEach(closeQuietly);

export function closeWith<Handle extends Closable>(owner: object, handle: Handle): Handle {
  open.add(handle);
  collected.register(owner, handle, handle);
  addLastStep(closeAll);
  return handle;
}

export function close(handle: Closable): void {
  handle.close();
  open.delete(handle);
  collected.unregister(handle);
}

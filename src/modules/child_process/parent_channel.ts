// The child's end of an IPC channel.
import { type Endpoint, openChannel, suggestReference } from './channel';

export function connectToParent(fd: number): void {
  const serialization = process.env.NODE_CHANNEL_SERIALIZATION_MODE ?? 'json';
  delete process.env.NODE_CHANNEL_SERIALIZATION_MODE;
  const control = openChannel(process as Endpoint, fd, serialization);
  // It keeps the process alive only while somebody listens to it.
  let listeners = 0;
  const counter = (change: number) => (name: unknown) => {
    if (name !== 'message' && name !== 'disconnect') return;
    listeners += change;
    suggestReference(control, listeners > 0);
  };
  suggestReference(control, false);
  process.on('newListener', counter(1));
  process.on('removeListener', counter(-1));
}

// The child's end of an IPC channel.
import { type Endpoint, openChannel } from './channel';

export function connectToParent(fd: number): void {
  const serialization = process.env.NODE_CHANNEL_SERIALIZATION_MODE ?? 'json';
  delete process.env.NODE_CHANNEL_SERIALIZATION_MODE;
  const control = openChannel(process as Endpoint, fd, serialization);
  // It keeps the process alive only while somebody listens to it.
  const isChannelEvent = (name: unknown) => name === 'message' || name === 'disconnect';
  control.unrefCounted();
  process.on('newListener', (name) => isChannelEvent(name) && control.refCounted());
  process.on('removeListener', (name) => isChannelEvent(name) && control.unrefCounted());
}

import { IncomingMessage } from '#http/incoming';
import type { Socket } from '#net/socket';

export default {
  IncomingMessage,
  readStart(socket?: Socket): void {
    if (socket?.readable) socket.resume();
  },
  readStop(socket?: Socket): void {
    socket?.pause();
  },
};

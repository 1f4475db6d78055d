import { Socket } from './socket';

const createSocket = (type: unknown, onMessage?: unknown): Socket => new Socket(type, onMessage);

export default { createSocket, Socket };

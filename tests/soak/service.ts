// Every route answers with the digest of what it was sent, each by another road.
import fs from 'node:fs';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import Pool from 'spindle:pool';
import { WebSocketServer } from 'ws';
import { digest } from './work.ts';

const STALL_MS = 120;
const pool = new Pool({ filename: `${import.meta.dirname}/work.ts`, maxThreads: 1 });
let files = 0;

const ROUTES: Record<string, (body: Buffer) => string | Promise<string>> = {
  '/plain': digest,
  '/pool': (body) => pool.run(body),
  async '/zlib'(body) {
    return digest(await promisify(zlib.gunzip)(await promisify(zlib.gzip)(body)));
  },
  async '/file'(body) {
    const file = `${process.env.FOLDER}/${process.pid}-${files++}`;
    await fs.promises.writeFile(file, body);
    const stored = await buffer(fs.createReadStream(file));
    await fs.promises.unlink(file);
    return digest(stored);
  },
  '/stall'(body) {
    for (const end = performance.now() + STALL_MS; performance.now() < end; );
    return digest(body);
  },
};

const server = http.createServer(async (request, response) => {
  response.end(await ROUTES[request.url ?? '']?.(await buffer(request)));
});
new WebSocketServer({ server }).on('connection', (socket) => {
  socket.on('error', () => {}).on('message', (bytes: Buffer) => socket.send(digest(bytes)));
});
server.listen(Number(process.env.PORT), '127.0.0.1');

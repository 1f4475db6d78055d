// Clients that check every answer and never retry. Each waits between requests, to bound the load.
import { randomBytes, randomInt } from 'node:crypto';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { digest } from './work.ts';

const PATIENCE_MS = 30_000;
const GOING_AWAY = 1001;
const ROUTES = ['/plain', '/plain', '/plain', '/pool', '/zlib', '/file'];

export class Ledger {
  right = 0;
  lostToKills = 0;
  readonly problems: string[] = [];
  /** The local ports of the connections that the latest killed instance held. */
  doomed = new Set<number>();
  latestEvent = 'the start';

  answered(what: string, sent: Buffer, answer: string): void {
    if (answer === digest(sent)) this.right++;
    else this.complain(`${what} was answered wrongly: ${answer.slice(0, 80)}`);
  }

  failed(what: string, port: number, cause: unknown): void {
    if (this.doomed.delete(port)) this.lostToKills++;
    else this.complain(`${what} failed on port ${port}: ${cause}`);
  }

  complain(problem: string): void {
    this.problems.push(problem);
    console.error(`${new Date().toISOString()} ${problem} (after ${this.latestEvent})`);
  }
}

const payload = (): Buffer =>
  randomBytes(randomInt(50) === 0 ? randomInt(200_000) : randomInt(2000));

export async function post(port: number, path: string, agent: http.Agent | false, ledger: Ledger) {
  const body = payload();
  const headers = randomInt(40) === 0 ? { connection: 'close' } : {};
  const request = http.request({ host: '127.0.0.1', port, path, method: 'POST', agent, headers });
  request.setTimeout(PATIENCE_MS, () => request.destroy(new Error('No answer came')));
  let localPort = 0;
  request.on('socket', (socket) => {
    localPort = socket.localPort ?? 0;
    if (socket.connecting) socket.once('connect', () => (localPort = socket.localPort ?? 0));
  });
  try {
    const answer = await new Promise<string>((resolve, reject) => {
      request.on('error', reject).on('response', (response) => resolve(text(response)));
      request.end(body);
    });
    ledger.answered(path, body, answer);
  } catch (error) {
    ledger.failed(path, localPort, error);
  }
}

export async function httpClient(port: number, ledger: Ledger, end: AbortSignal): Promise<void> {
  const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
  while (!end.aborted) {
    await post(port, ROUTES[randomInt(ROUTES.length)] ?? '', agent, ledger);
    await sleep(randomInt(300));
  }
  agent.destroy();
}

/** One connection, until it has had its share of messages or the service closes it. */
async function converse(port: number, ledger: Ledger, end: AbortSignal): Promise<void> {
  let localPort = 0;
  const socket = new WebSocket(`ws://127.0.0.1:${port}`, {
    finishRequest(request: http.ClientRequest) {
      request.on('socket', (made) => made.once('connect', () => (localPort = made.localPort ?? 0)));
      request.end();
    },
  });
  const silence = setTimeout(() => socket.terminate(), PATIENCE_MS);
  let left = randomInt(1, 200);
  let sent = payload();
  socket.on('error', () => {}).on('open', () => socket.send(sent));
  socket.on('message', async (answer: Buffer) => {
    ledger.answered('A WebSocket message', sent, answer.toString());
    silence.refresh();
    await sleep(randomInt(300));
    sent = payload();
    if (--left === 0 || end.aborted) socket.close(GOING_AWAY);
    else socket.send(sent, () => {});
  });
  const code = await new Promise((resolve) => socket.on('close', resolve));
  clearTimeout(silence);
  if (code !== GOING_AWAY) ledger.failed('A WebSocket', localPort, `it closed with ${code}`);
}

export async function webSocketClient(port: number, ledger: Ledger, end: AbortSignal) {
  while (!end.aborted) {
    await converse(port, ledger, end);
    await sleep(100);
  }
}

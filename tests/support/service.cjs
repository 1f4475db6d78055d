// Helpers for tests that watch another process from outside.
'use strict';
const { execFile, spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const { setTimeout: sleep } = require('node:timers/promises');

const started = new Set();
process.on('exit', () => {
  for (const child of started) child.kill('SIGKILL');
});

/** Asks until the answer is truthy, and returns it. */
async function eventually(ask, describe = () => String(ask)) {
  for (const limit = Date.now() + 30_000; Date.now() < limit; await sleep(10)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`It never came true: ${describe()}`);
}

/** Starts a program. `output` gathers both of its streams, and `until` waits for a match in that. */
function startProgram(program, args, options = {}) {
  const child = spawn(program, args, { ...options, env: { ...process.env, ...options.env } });
  started.add(child);
  child.output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text) => (child.output += text));
  }
  child.ended = once(child, 'close').then(([code, signal]) => signal ?? code);
  child.until = (pattern) =>
    eventually(
      () => pattern.exec(child.output),
      () => `${pattern} in:\n${child.output}`,
    );
  child[Symbol.asyncDispose] = async () => {
    child.kill(options.killSignal ?? 'SIGKILL');
    await child.ended;
  };
  return child;
}

const startSelf = (args, options) => startProgram(process.execPath, args, options);

/** Runs one of spindle's commands without holding up this process. */
const command = (args, options) =>
  new Promise((resolve) => {
    execFile(process.execPath, args, options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });

/** A port below the ephemeral range, where no outgoing connection can take it meanwhile. */
async function freePort() {
  for (;;) {
    const port = 12_000 + Math.floor(Math.random() * 18_000);
    const server = net.createServer().listen(port, '127.0.0.1');
    if (await once(server, 'listening').catch(() => false))
      return new Promise((resolve) => server.close(() => resolve(port)));
  }
}

const get = (port, path, options = {}) =>
  new Promise((resolve, reject) => {
    const request = http.request(
      { host: '127.0.0.1', port, path, agent: false, ...options },
      (response) => {
        let body = '';
        response.setEncoding('utf8').on('data', (text) => (body += text));
        response
          .on('error', reject)
          .on('end', () => resolve({ status: response.statusCode, body }));
      },
    );
    request.on('error', reject).end();
  });

const answers = (port, path = '/') => eventually(() => get(port, path).catch(() => false));

/** One connection that never retries or reconnects. `ask` pipelines its paths, and gives the bodies. */
class Line {
  #received = '';
  #waiting = [];
  isClosed = false;

  constructor(port, socket = net.connect(port, '127.0.0.1')) {
    this.socket = socket.setEncoding('latin1').on('data', (text) => this.#take(text));
    socket.on('error', () => {});
    socket.on('close', () => {
      this.isClosed = true;
      for (const { reject } of this.#waiting.splice(0)) reject(new Error('The connection closed'));
    });
  }

  #take(text) {
    this.#received += text;
    for (;;) {
      const head = /^.*?\r\n\r\n/s.exec(this.#received)?.[0];
      if (head === undefined) return;
      const end = head.length + Number(/content-length: (\d+)/i.exec(head)?.[1] ?? 0);
      if (this.#received.length < end) return;
      this.wasToldToClose = /connection: close/i.test(head);
      this.#waiting.shift()?.resolve(this.#received.slice(head.length, end));
      this.#received = this.#received.slice(end);
    }
  }

  ask(...paths) {
    if (this.isClosed) return paths.map(() => Promise.reject(new Error('The connection closed')));
    this.socket.write(paths.map((path) => `GET ${path} HTTP/1.1\r\nHost: test\r\n\r\n`).join(''));
    return paths.map(
      () => new Promise((resolve, reject) => this.#waiting.push({ resolve, reject })),
    );
  }

  async json(path) {
    return JSON.parse(await this.ask(path)[0]);
  }

  [Symbol.dispose]() {
    this.socket.destroy();
  }
}

/** For a program that the toolchain lacks. CI must have it; elsewhere its test says so and is left out. */
function isInstalled(program) {
  if (spawnSync('sh', ['-c', 'command -v "$0"', program]).status === 0) return true;
  if (process.env.CI) throw new Error(`${program} is not installed`);
  console.error(`${program} is not installed, so a test was left out.`);
  return false;
}

module.exports = {
  Line,
  isInstalled,
  answers,
  command,
  eventually,
  freePort,
  get,
  sleep,
  startProgram,
  startSelf,
};

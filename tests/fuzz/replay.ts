// Prints what this runtime makes of each input of a corpus, through the public API. An input that
// cannot be compared gives undefined.
//
//   RUNTIME tests/fuzz/replay.ts TARGET BUILD/fuzz/TARGET
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { createRequire } from 'node:module';
import net from 'node:net';
import { parseEnv } from 'node:util';

const [name = '', stem = ''] = process.argv.slice(2);

function attempt(action: () => unknown): unknown {
  try {
    return action();
  } catch (error) {
    return { threw: (error as NodeJS.ErrnoException).code };
  }
}

function firstLineAndRest(input: Buffer): [string, string] {
  const [first = '', ...rest] = input.toString().split('\n');
  return [first, rest.join('\n')];
}

function readUrl(input: Buffer): unknown {
  const [base, text] = firstLineAndRest(input);
  const url = URL.parse(text, URL.canParse(base) ? base : undefined);
  if (!url) return null;
  const { href, username, password, hostname, port, pathname, search, hash } = url;
  return [href, username, password, hostname, port, pathname, search, hash];
}

// Node misreads a bare carriage return, an empty name, an indented comment, and an empty value
// that follows `export` or has blanks after it.
const MISREAD_BY_NODE = /\r(?!\n)|^\s*=|^[ \t]+#|=[ \t]+$|^\s*export .*=$/m;

function readEnv(input: Buffer): unknown {
  const text = input.toString('latin1');
  return MISREAD_BY_NODE.test(text) ? undefined : Object.entries(parseEnv(text)).sort();
}

let packages = 0;

function readExports(input: Buffer): unknown {
  const [request, json] = firstLineAndRest(input);
  if (!/^(#|\.$|\.\/)/.test(request) || attempt(() => JSON.parse(json) && 1) !== 1) return;
  // Node fails on a stray % with no code, and trims what is blank.
  if (/[\0- \ufffd]|%(?![2-7][\da-f])/i.test(request + json.replace(/\s*([,:{}[\]])\s*/g, '$1')))
    return;
  const folder = `${stem}.packages/${packages++}`;
  fs.mkdirSync(`${folder}/node_modules/p`, { recursive: true });
  fs.writeFileSync(`${folder}/node_modules/p/package.json`, json);
  const isImport = request.startsWith('#');
  const { resolve } = createRequire(`${folder}/${isImport ? 'node_modules/p/' : ''}main.js`);
  try {
    // Node cannot resolve `#name` to a built-in.
    const found = resolve(isImport ? request : `p${request.slice(1)}`);
    return found.startsWith('node:') ? 'ERR_INVALID_URL_SCHEME' : found;
  } catch (error) {
    // No target exists, so the message is what shows where the search led.
    const { code, message } = error as NodeJS.ErrnoException;
    const showsPath = code === 'MODULE_NOT_FOUND' && !isImport;
    return showsPath ? message.split('\n')[0]?.replace(/\/+/g, '/') : code;
  }
}

const listening = async (server: net.Server): Promise<number> => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as net.AddressInfo).port;
};

// Only whole messages count: a parser may tell of a broken one's head or not.
function noteIfWhole(message: http.IncomingMessage, seen: unknown[], then: () => void): void {
  const { method, url, statusCode, httpVersion, rawHeaders } = message;
  let body = '';
  message.setEncoding('latin1').on('data', (text) => {
    body += text;
  });
  message.on('error', () => {}).on('close', then);
  message.on('end', () => {
    seen.push([method ?? statusCode, url, httpVersion, rawHeaders, body, message.rawTrailers]);
  });
}

async function readRequests(bytes: Buffer): Promise<unknown> {
  const seen: unknown[] = [];
  const server = http.createServer({ requireHostHeader: false }, (request, response) =>
    noteIfWhole(request, seen, () => response.end()),
  );
  server.on('clientError', (_error, socket) => setImmediate(() => socket.destroy()));
  const client = net.connect(await listening(server), '127.0.0.1');
  await new Promise((resolve) =>
    client.on('error', resolve).on('close', resolve).end(bytes).resume(),
  );
  server.close();
  return seen;
}

async function readResponse(bytes: Buffer): Promise<unknown> {
  const seen: unknown[] = [];
  const server = net.createServer((socket) => {
    socket.on('error', () => {}).once('data', () => socket.end(bytes));
  });
  const request = http.get({ host: '127.0.0.1', port: await listening(server), agent: false });
  request.on('response', (response) => noteIfWhole(response, seen, () => {}));
  await new Promise((resolve) => request.on('error', () => {}).on('close', resolve));
  await new Promise(setImmediate);
  server.close();
  return seen;
}

// spindle means to differ on these.
const HTTP_DIFFERENCES = [
  /^[A-Z-]+ +\S+\n/m, // Refused: a request line with neither a version nor a carriage return.
  /transfer-encoding:[^\r]*[^\w\s,!#$%&'*+.^`|~-]/i, // Refused: a coding that is not a token.
  /\n0+\r\n(.+\r\n)*transfer-encoding:/i, // Refused: framing among the trailers.
  /^HTTP\/1\.0 1/m, // Accepted: the final response after an interim one of HTTP/1.0.
];

function readHttp(input: Buffer): unknown {
  const bytes = input.subarray(1);
  if (HTTP_DIFFERENCES.some((pattern) => pattern.test(bytes.toString('latin1')))) return;
  return (input[0] ?? 0) % 2 === 0 ? readRequests(bytes) : readResponse(bytes);
}

const READERS: Record<string, (input: Buffer) => unknown> = {
  url: readUrl,
  exports: readExports,
  env: readEnv,
  http: readHttp,
};

for (const file of fs.readdirSync(`${stem}.corpus`).sort()) {
  const input = fs.readFileSync(`${stem}.corpus/${file}`);
  const outcome = await attempt(() => READERS[name]?.(input));
  console.log(`${JSON.stringify(input.toString('latin1'))} -> ${JSON.stringify(outcome)}`);
}
fs.rmSync(`${stem}.packages`, { recursive: true, force: true });

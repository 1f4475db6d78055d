'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const http = require('node:http');
const { Readable } = require('node:stream');
const { gzipSync } = require('node:zlib');
const { test } = require('../../support/harness.cjs');

async function serving(handler, use) {
  const server = http.createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  await use(`http://127.0.0.1:${server.address().port}`).finally(() =>
    server.close().closeAllConnections(),
  );
}

test('a form is sent, and a compressed answer is read once', () =>
  serving(
    async (request, response) => {
      const form = await new Response(Readable.toWeb(request), {
        headers: request.headers,
      }).formData();
      response.setHeader('content-encoding', 'gzip');
      response.end(
        gzipSync(JSON.stringify([form.get('file').name, await form.get('file').text()])),
      );
    },
    async (origin) => {
      const body = new FormData();
      body.set('file', new File(['contents'], 'a.txt'));
      const response = await fetch(origin, { method: 'POST', body });
      assert.deepEqual(await response.json(), ['a.txt', 'contents']);
      assert.equal(response.bodyUsed, true);
    },
  ));

test('a request can be aborted in the middle of its answer', () =>
  serving(
    (_request, response) => response.write('begun'),
    async (origin) => {
      const controller = new AbortController();
      const text = (await fetch(origin, { signal: controller.signal })).text();
      controller.abort();
      await assert.rejects(text, { name: 'AbortError' });
    },
  ));

test("the user agent is Node's", () =>
  serving(
    (request, response) => response.end(request.headers['user-agent']),
    async (origin) => assert.equal(await (await fetch(origin)).text(), 'node'),
  ));

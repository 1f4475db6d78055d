'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const http = require('node:http');
const https = require('node:https');
const { test } = require('../../support/harness.cjs');
const { withServer, ask } = require('./exchanges.cjs');

const describe = (req, res) => res.end(`${req.url} ${req.headers['proxy-authorization']}`);

test('a plain request names its whole URL to the proxy, unless its host is exempt', () =>
  withServer({}, describe, async (port) => {
    const agent = new http.Agent({
      proxyEnv: { HTTP_PROXY: `http://a:b@127.0.0.1:${port}`, NO_PROXY: 'x, 127.0.0.1' },
    });
    assert.equal(
      `${(await ask(port, { agent, host: '127.0.0.2', path: '/p' })).body}`,
      `http://127.0.0.2:${port}/p Basic YTpi`,
    );
    assert.equal(`${(await ask(port, { agent, path: '/p' })).body}`, '/p undefined');
  }));

test('a secure request asks for a tunnel, and reports a refusal', () =>
  withServer({}, assert.fail, async (port, server) => {
    const asked = once(server, 'connect');
    const agent = new https.Agent({ proxyEnv: { https_proxy: `http://127.0.0.1:${port}` } });
    const answered = once(https.get({ host: '127.0.0.2', port, agent }), 'response');
    const [req, socket] = await asked;
    assert.equal(req.url, `127.0.0.2:${port}`);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    await assert.rejects(answered, { code: 'ERR_PROXY_TUNNEL', statusCode: 403 });
  }));

test('the global proxy can be set and put back', () =>
  withServer({}, describe, async (port) => {
    const restore = http.setGlobalProxyFromEnv({ http_proxy: `http://127.0.0.1:${port}` });
    assert.equal(`${(await ask(port)).body}`, `http://127.0.0.1:${port}/ undefined`);
    restore();
    assert.equal(`${(await ask(port)).body}`, '/ undefined');
  }));

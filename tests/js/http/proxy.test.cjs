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

/** The target that a request would name, which is never sent. */
function targetOf(options, exempt) {
  const agent = new http.Agent({ proxyEnv: { http_proxy: 'http://proxy.test', no_proxy: exempt } });
  agent.addRequest = () => {};
  return http.request({ host: 'a.b.test', agent, ...options }).path;
}

test('an exemption covers subdomains only if it begins with a dot or a star', () => {
  assert.equal(targetOf({}, 'b.test'), 'http://a.b.test/');
  for (const exempt of ['a.b.test', '.b.test', '*.b.test']) assert.equal(targetOf({}, exempt), '/');
});

test('a proxy is never asked for a host other than that of the request', () => {
  assert.equal(targetOf({ path: 'http://a.b.test/p' }), 'http://a.b.test/p');
  assert.equal(targetOf({ path: '//c.test/' }), 'http://a.b.test//c.test/');
  for (const options of [
    { path: 'http://c.test/' },
    { path: 'https://a.b.test/' },
    { path: 'http://user@a.b.test/' },
    { path: '?query' },
    { headers: { Host: 'c.test' } },
    { headers: ['host', 'a.b.test', 'host', 'a.b.test'] },
  ]) {
    assert.throws(() => targetOf(options), { code: 'ERR_INVALID_ARG_VALUE' });
  }
});

test('a global proxy that is no URL is refused', () => {
  assert.throws(() => http.setGlobalProxyFromEnv({ http_proxy: 'proxy' }), {
    code: 'ERR_PROXY_INVALID_CONFIG',
  });
});

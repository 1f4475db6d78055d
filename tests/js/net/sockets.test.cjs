'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const { runSelf, test, scratch } = require('../../support/harness.cjs');

async function withServer(onConnection, body, where = { port: 0, host: '127.0.0.1' }) {
  const server = net.createServer(onConnection);
  await once(server.listen(where), 'listening');
  await body(where.path ? where : { ...where, port: server.address().port }, server).finally(() =>
    server.close(),
  );
}
const echo = (socket) => socket.pipe(socket);
const readAll = async (socket) => Buffer.concat(await socket.toArray());

test('writes of every kind, made before connecting, arrive in order', () =>
  withServer(echo, async (where) => {
    const large = Buffer.alloc(9_000_000, 'xyz');
    const socket = net.connect(where);
    const writes = [
      ['é'],
      ['é', 'latin1'],
      ['6869', 'hex'],
      [large],
      ['€'.repeat(70_000)],
      ['end', 'utf16le'],
    ];
    for (const write of writes) socket.write(...write);
    const expected = Buffer.concat(writes.map((write) => Buffer.from(...write)));
    assert.equal(socket.bytesWritten, expected.length);
    assert.ok((await readAll(socket.end())).equals(expected));
  }));

test("a Unix socket's file goes when its server closes", async () => {
  const path = `${scratch()}/socket`;
  await withServer(
    echo,
    async (where) => assert.equal(`${await readAll(net.connect(where).end('hi'))}`, 'hi'),
    { path },
  );
  assert.equal(fs.existsSync(path), false);
  await assert.rejects(once(net.connect(path), 'connect'), { message: `connect ENOENT ${path}` });
});

test('a port in use is named', () =>
  withServer(echo, (where) =>
    assert.rejects(once(net.createServer().listen(where), 'listening'), {
      message: `listen EADDRINUSE: address already in use 127.0.0.1:${where.port}`,
    }),
  ));

test('the next address is tried when one refuses', () =>
  withServer(echo, async ({ port }) => {
    const found = ['127.0.0.2', '127.0.0.1'].map((address) => ({ address, family: 4 }));
    const socket = net.connect({
      port,
      host: 'twice',
      lookup: (_host, _options, done) => done(null, found),
    });
    await once(socket, 'connect');
    assert.deepEqual(socket.autoSelectFamilyAttemptedAddresses, [
      `127.0.0.2:${port}`,
      `127.0.0.1:${port}`,
    ]);
    socket.end();
  }));

test('a timeout is told again after more activity', () =>
  withServer(echo, async (where) => {
    const socket = net.connect({ ...where, timeout: 10 }).resume();
    await once(socket, 'timeout');
    socket.write('x');
    await once(socket, 'timeout');
    assert.equal(socket.destroyed, false);
    socket.end();
  }));

test('onread fills the given buffer and no more', () =>
  withServer(
    (socket) => socket.end('abcdefg'),
    async (where) => {
      const pieces = [];
      const callback = (size, buffer) => pieces.push(buffer.toString('latin1', 0, size));
      await once(net.connect({ ...where, onread: { buffer: Buffer.alloc(3), callback } }), 'close');
      assert.deepEqual(pieces, ['abc', 'def', 'g']);
    },
  ));

test('a reset reaches the peer as an error', () =>
  withServer(
    (socket) => socket.once('data', () => socket.resetAndDestroy()),
    async (where) => {
      const socket = net.connect(where);
      socket.write('x');
      await assert.rejects(readAll(socket), { code: 'ECONNRESET', syscall: 'read' });
    },
  ));

test('a block list treats a mapped address as the IPv4 one', () => {
  const list = new net.BlockList();
  list.addSubnet('10.1.0.0', 15);
  list.addRange('::5', '::9', 'ipv6');
  assert.deepEqual(
    ['10.0.0.0', '10.1.255.255', '10.2.0.0'].map((ip) => list.check(ip)),
    [true, true, false],
  );
  assert.deepEqual(
    ['::ffff:10.0.0.1', '::9', '::a'].map((ip) => list.check(ip, 'ipv6')),
    [true, true, false],
  );
  list.removeSubnet('10.1.0.0', 15);
  assert.deepEqual(list.rules, ['Range: IPv6 ::5-::9']);
});

test('a blocked address counts as a failed attempt, and is never dialled', () =>
  withServer(echo, async ({ port }) => {
    const blockList = new net.BlockList();
    blockList.addAddress('127.0.0.2');
    const found = ['127.0.0.2', '127.0.0.1'].map((address) => ({ address, family: 4 }));
    const lookup = (_host, _options, done) => setImmediate(done, null, found);
    const socket = net.connect({ host: 'a.test', port, lookup, blockList });
    assert.equal((await once(socket, 'connectionAttemptFailed'))[3].code, 'ERR_IP_BLOCKED');
    await readAll(socket.end());
    assert.deepEqual(socket.autoSelectFamilyAttemptedAddresses, [`127.0.0.1:${port}`]);
  }));

test('the addresses and counts that packages reach for are there', () =>
  withServer(echo, async (where) => {
    const socket = net.connect(where);
    socket.write('abc');
    await once(socket, 'data');
    assert.equal(socket.remotePort, socket._peername.port);
    assert.equal(socket.address(), socket._sockname);
    const { bytesRead, bytesWritten, writeQueueSize } = socket._handle;
    assert.deepEqual([bytesRead, bytesWritten, writeQueueSize], [3, 3, 0]);
    assert.deepEqual(socket.destroy().address(), {});
  }));

test('a Unix socket remembers a type of service, to no effect', () =>
  withServer(
    echo,
    async (where) => {
      const socket = net.connect(where);
      await once(socket, 'connect');
      assert.equal(socket.setTypeOfService(4).getTypeOfService(), 4);
      socket.destroy();
    },
    { path: `${scratch()}/socket` },
  ));

test('a saved rule still blocks when it has gained space around it', () => {
  const list = new net.BlockList();
  list.fromJSON([' Address: IPv4 10.0.0.1\r']);
  assert.equal(list.check('10.0.0.1'), true);
});

test("a program that ends by itself removes an unreferenced server's socket file", () => {
  const cwd = scratch();
  const { stdout } = runSelf(['-p', "net.createServer().listen('s').unref(), fs.existsSync('s')"], {
    cwd,
  });
  assert.deepEqual([stdout, fs.readdirSync(cwd)], ['true\n', []]);
});

test('connecting again to the same peer succeeds, and keeps the connection', () =>
  withServer(echo, async (where) => {
    const socket = net.connect(where);
    await once(socket, 'ready');
    await once(socket.connect(where), 'connect');
    assert.equal(`${await readAll(socket.end('kept'))}`, 'kept');
  }));

test('a socket that was ended before it ever connected is writable once it does', () =>
  withServer(echo, async (where) => {
    const socket = new net.Socket();
    await once(socket.end(), 'finish');
    assert.equal(`${await readAll(socket.connect(where).end('anew'))}`, 'anew');
  }));

test('the older name of the flag turns off the choice of a family', () => {
  const flag = '--no-enable-network-family-autoselection';
  assert.equal(runSelf([flag, '-p', 'net.getDefaultAutoSelectFamily()']).stdout, 'false\n');
});

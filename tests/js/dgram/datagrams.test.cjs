'use strict';
const assert = require('node:assert/strict');
const dgram = require('node:dgram');
const { once } = require('node:events');
const { BlockList } = require('node:net');
const { test } = require('../../support/harness.cjs');

async function bound(options) {
  const socket = dgram.createSocket({ type: 'udp4', ...options }).bind(0, '127.0.0.1');
  await once(socket, 'listening');
  return socket;
}
const sent = (socket, ...args) =>
  new Promise((resolve) => socket.send(...args, (error, size) => resolve(error?.code ?? size)));

test('every form of data arrives as one datagram, with its sender', async () => {
  await using receiver = await bound();
  await using sender = dgram.createSocket('udp4');
  const { port } = receiver.address();
  const forms = [
    [['é'], 'é'],
    [[['a', Buffer.from('b')]], 'ab'],
    [[Buffer.from('abcd'), 1, 2], 'bc'],
    [[new Uint16Array([0x6968])], 'hi'],
    [[[]], ''],
  ];
  for (const [args, expected] of forms) {
    const [[message, from], size] = await Promise.all([
      once(receiver, 'message'),
      sent(sender, ...args, port),
    ]);
    assert.equal(String(message), expected);
    assert.deepEqual(from, {
      address: '127.0.0.1',
      family: 'IPv4',
      port: sender.address().port,
      size,
    });
  }
});

test('a connected socket needs no address, and takes none', async () => {
  await using receiver = await bound();
  await using sender = await bound();
  await new Promise((resolve) => sender.connect(receiver.address().port, resolve));
  assert.deepEqual(sender.remoteAddress(), receiver.address());
  assert.throws(() => sender.send('x', 0, 1, receiver.address().port, '127.0.0.1'), {
    code: 'ERR_SOCKET_DGRAM_IS_CONNECTED',
  });
  sender.send('hello');
  assert.equal(String((await once(receiver, 'message'))[0]), 'hello');
  sender.disconnect();
  assert.throws(() => sender.remoteAddress(), { code: 'ERR_SOCKET_DGRAM_NOT_CONNECTED' });
});

test('failures reach the callback or the error event', async () => {
  const sendBlockList = new BlockList();
  sendBlockList.addAddress('127.0.0.1');
  await using socket = await bound();
  await using guarded = await bound({ sendBlockList });
  const { port } = socket.address();
  assert.equal(await sent(socket, Buffer.alloc(70000), port), 'EMSGSIZE');
  assert.equal(await sent(guarded, 'x', port, '127.0.0.1'), 'ERR_IP_BLOCKED');
  await using rival = dgram.createSocket('udp4').bind(port, '127.0.0.1');
  await assert.rejects(once(rival, 'listening'), { code: 'EADDRINUSE', port });
});

test('options are set on the descriptor, and bad values are refused', async () => {
  await using socket = await bound({ recvBufferSize: 10000 });
  assert.equal(socket.getRecvBufferSize(), 20000);
  assert.equal(socket.setTTL(16), 16);
  assert.throws(() => socket.setTTL(1000), { message: 'setTTL EINVAL' });
  assert.throws(() => socket.addMembership('nonsense'), { message: 'addMembership EINVAL' });
});

test('a datagram to a group reaches its members, on the loopback interface', async () => {
  await using member = dgram.createSocket('udp4');
  await once(member.bind(0, '239.255.0.7'), 'listening');
  await using sender = await bound();
  member.addMembership('239.255.0.7', '127.0.0.1');
  sender.setMulticastInterface('127.0.0.1');
  sender.setMulticastTTL(0);
  sender.send('all', member.address().port, '239.255.0.7');
  assert.equal(`${(await once(member, 'message'))[0]}`, 'all');
  member.dropMembership('239.255.0.7', '127.0.0.1');
  assert.throws(() => member.dropMembership('239.255.0.7', '127.0.0.1'), { code: 'EADDRNOTAVAIL' });
  assert.throws(() => sender.setMulticastTTL(-1), { code: 'EINVAL' });
});

'use strict';
const assert = require('node:assert/strict');
const dgram = require('node:dgram');
const dns = require('node:dns');
const { once } = require('node:events');
const { test } = require('../../support/harness.cjs');

const u16 = (n) => [n >> 8, n & 255];
const u32 = (n) => [...u16(n >>> 16), ...u16(n & 0xffff)];
const text = (s) => [s.length, ...Buffer.from(s, 'latin1')];
const name = (s) => [...s.split('.').flatMap(text), 0];

// By type number.
const ZONE = {
  1: [10, 0, 0, 7],
  2: name('ns.example'),
  5: name('alias.example'),
  6: [...name('ns.example'), ...name('admin.example'), ...[1, 2, 3, 4, 5].flatMap(u32)],
  12: name('host.example'),
  15: [...u16(10), ...name('mail.example')],
  16: [...text('one'), ...text('tw\xe9')],
  28: [...new Array(15).fill(0), 1],
  33: [...u16(1), ...u16(2), ...u16(8080), ...name('srv.example')],
  35: [...u16(1), ...u16(2), ...text('s'), ...text('SIP'), ...text(''), ...name('sip.example')],
  52: [3, 1, 1, 0xfe, 0x01],
  257: [0, ...text('issue'), ...Buffer.from('ca.example')],
};

/** Answers from ZONE, except for names that begin with "missing", "empty" or "silent". */
async function withResolver(options, body) {
  const server = dgram.createSocket('udp4', (query, from) => {
    const end = query.indexOf(0, 12) + 5;
    const type = query.readUInt16BE(end - 4);
    const label = query.toString('latin1', 13, 13 + query[12]);
    if (label === 'silent') return;
    const types = label === 'missing' || label === 'empty' ? [] : type === 255 ? [15, 1] : [type];
    const answers = types.flatMap((n) => [
      0xc0,
      12,
      ...u16(n),
      0,
      1,
      ...u32(60),
      ...u16(ZONE[n].length),
      ...ZONE[n],
    ]);
    const head = [
      query[0],
      query[1],
      0x81,
      label === 'missing' ? 0x83 : 0x80,
      0,
      1,
      0,
      types.length,
      0,
      0,
      0,
      0,
    ];
    server.send(
      Buffer.from([...head, ...query.subarray(12, end), ...answers]),
      from.port,
      from.address,
    );
  });
  await once(server.bind(0, '127.0.0.1'), 'listening');
  const resolver = new dns.promises.Resolver(options);
  resolver.setServers([`127.0.0.1:${server.address().port}`]);
  await body(resolver).finally(() => server.close());
}

test('each record type has its own shape', () =>
  withResolver({}, async (resolver) => {
    const expected = {
      A: ['10.0.0.7'],
      AAAA: ['::1'],
      NS: ['ns.example'],
      CNAME: ['alias.example'],
      PTR: ['host.example'],
      TXT: [['one', 'tw\xe9']],
      MX: [{ exchange: 'mail.example', priority: 10, type: 'MX' }],
      SRV: [{ name: 'srv.example', port: 8080, priority: 1, weight: 2, type: 'SRV' }],
      CAA: [{ critical: 0, issue: 'ca.example', type: 'CAA' }],
      TLSA: [{ certUsage: 3, selector: 1, match: 1, data: new Uint8Array([0xfe, 1]).buffer }],
      NAPTR: [
        {
          flags: 's',
          service: 'SIP',
          regexp: '',
          replacement: 'sip.example',
          order: 1,
          preference: 2,
          type: undefined,
        },
      ],
      SOA: {
        nsname: 'ns.example',
        hostmaster: 'admin.example',
        serial: 1,
        refresh: 2,
        retry: 3,
        expire: 4,
        minttl: 5,
        type: undefined,
      },
      ANY: [
        { address: '10.0.0.7', ttl: 60, type: 'A' },
        { exchange: 'mail.example', priority: 10, type: 'MX' },
      ],
    };
    for (const [type, answer] of Object.entries(expected)) {
      assert.deepEqual(await resolver.resolve('a.example', type), answer);
    }
    assert.deepEqual(await resolver.resolve4('a.example', { ttl: true }), [
      { address: '10.0.0.7', ttl: 60 },
    ]);
    assert.deepEqual(await resolver.reverse('10.0.0.7'), ['host.example']);
  }));

test('a failure names the query and the host', () =>
  withResolver({ timeout: 20, tries: 1 }, async (resolver) => {
    for (const [label, code] of Object.entries({
      missing: 'ENOTFOUND',
      empty: 'ENODATA',
      silent: 'ETIMEOUT',
    })) {
      const hostname = `${label}.example`;
      await assert.rejects(resolver.resolveMx(hostname), {
        code,
        hostname,
        syscall: 'queryMx',
        message: `queryMx ${code} ${hostname}`,
      });
    }
  }));

test('a query under way can be cancelled, and holds the servers fixed', () =>
  withResolver({}, async (resolver) => {
    const query = resolver.resolve4('silent.example');
    assert.throws(() => resolver.setServers(['127.0.0.1']), { code: 'ERR_DNS_SET_SERVERS_FAILED' });
    resolver.cancel();
    await assert.rejects(query, { code: 'ECANCELLED' });
  }));

test('servers read back without the usual port, and a bad list changes nothing', () => {
  const resolver = new dns.Resolver();
  resolver.setServers(['127.0.0.1:53', '[::1]:53', '127.0.0.2:5353', '[::1]:54']);
  assert.throws(() => resolver.setServers(['127.0.0.1', 'nonsense']), {
    code: 'ERR_INVALID_IP_ADDRESS',
  });
  assert.deepEqual(resolver.getServers(), ['127.0.0.1', '::1', '127.0.0.2:5353', '[::1]:54']);
  resolver.setServers([]);
  assert.deepEqual(resolver.getServers(), []);
});

test('lookup reads the hosts file, and passes an address through', async () => {
  assert.deepEqual(await dns.promises.lookup('localhost', 4), { address: '127.0.0.1', family: 4 });
  assert.deepEqual(await dns.promises.lookup('::1', { all: true }), [
    { address: '::1', family: 6 },
  ]);
  assert.throws(() => dns.lookup('localhost', 5, () => {}), { code: 'ERR_INVALID_ARG_VALUE' });
});

test('a link-local server is kept if it has a zone', () => {
  const resolver = new dns.Resolver();
  resolver.setServers(['[fe80::1%lo]:5']);
  assert.deepEqual(resolver.getServers(), ['[fe80::1]:5']);
});

test('a name that is too long, or an address that is no string, is refused', async () => {
  await assert.rejects(dns.promises.lookup('a'.repeat(256)), { code: 'EINVAL' });
  assert.throws(() => dns.lookupService(1, 80, assert.fail), { code: 'ERR_INVALID_ARG_TYPE' });
});

test('a record type is a string, where its form of the API does not leave it out', () => {
  const resolver = new dns.promises.Resolver();
  assert.throws(() => resolver.resolve('a.test', assert.fail), { message: /"rrtype"/ });
  assert.throws(() => dns.resolve('a.test', undefined, assert.fail), { message: /"rrtype"/ });
});

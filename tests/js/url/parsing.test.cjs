'use strict';
const assert = require('node:assert/strict');
const querystring = require('node:querystring');
const url = require('node:url');
const { test, seeded } = require('../../support/harness.cjs');

const below = seeded(2);
const pick = (choices) => choices[below(choices.length)];
const SCHEMES = [
  'http://',
  'HTTPS://',
  'file://',
  'file:///',
  'redis://',
  'node:',
  'http:',
  '//',
  '/',
  '',
];
const HOSTS = [
  'a.com',
  'A.b',
  'u:p@h',
  ':@h',
  'h:80',
  'h:080',
  'h:99999',
  '[::1]:90',
  '[0::1]',
  '1.2.3.4',
  '1.2.3',
  'a.1x',
  'a.0x',
  'é.com',
  '',
];
const PIECES = [...'//a.?#=& é\\%^|\':@{"\x01', '..', '%2E', 'C:'];
const tail = () => Array.from({ length: below(7) }, () => pick(PIECES)).join('');
const randomUrl = () => pick(SCHEMES) + pick(HOSTS) + tail();
const PARTS =
  'href origin protocol username password host hostname port pathname search hash'.split(' ');
const partsOf = (parsed) => parsed && PARTS.map((part) => parsed[part]);

// The Standard ignores a tab, but one sends the text to the complete parser.
test('the quick parser agrees with the complete one', () => {
  for (let round = 0; round < 4000; round++) {
    const input = below(3) ? randomUrl() : tail();
    const base = below(2) ? randomUrl() : undefined;
    assert.deepEqual(
      partsOf(URL.parse(input, base)),
      partsOf(URL.parse(`\t${input}`, base && `\t${base}`)),
      `${input} against ${base}`,
    );
  }
});

test('the two parsers agree on international hosts', () => {
  const pieces = [
    ...'aZ1.-_%*é߲ßς。１／中א١\u0301\u00ad\u200c\u200d\ud800😀',
    'xn--',
    'xn--9ca',
    '.com',
  ];
  for (let round = 0; round < 4000; round++) {
    const input = `https://${Array.from({ length: 1 + below(4) }, () => pick(pieces)).join('')}/`;
    assert.equal(URL.parse(input)?.href, URL.parse(`\t${input}`)?.href, input);
  }
  assert.equal(new URL('https://Straße.example/').host, 'xn--strae-oqa.example');
});

test('the quick setters agree with the complete ones', () => {
  for (let round = 0; round < 3000; round++) {
    const quick = URL.parse(randomUrl());
    if (!quick) continue;
    const complete = new URL(quick.href);
    const part = pick(['protocol', 'hostname', 'port', 'pathname', 'search', 'hash']);
    const value = pick(['https', '443', 'b.org', `/a${tail()}`]);
    quick[part] = value;
    complete[part] = `${value[0]}\t${value.slice(1)}`;
    assert.equal(quick.href, complete.href, `${part} = ${value}`);
  }
});

test('a URL and its parameters follow each other', () => {
  const address = new URL('http://h/?a=1#end');
  address.searchParams.append('b c', 'é&');
  assert.deepEqual([address.hash, address.href], ['#end', 'http://h/?a=1&b+c=%C3%A9%26#end']);
  address.search = 'z=%41';
  assert.deepEqual([...address.searchParams], [['z', 'A']]);
});

test('any path survives being a file URL', () => {
  const path = '/a b/%41#?\\\té';
  assert.equal(url.fileURLToPath(url.pathToFileURL(path)), path);
});

test('the legacy API parses, formats and resolves', () => {
  process.noDeprecation = true;
  const { auth, host, path, query } = url.parse('HTTP://u%40:p@Host:81/a b?x=1&x=2#h', true);
  assert.deepEqual([auth, host, path, query.x], ['u@:p', 'host:81', '/a%20b?x=1&x=2', ['1', '2']]);
  assert.equal(
    url.format({ protocol: 'https', hostname: '::1', query: { a: [1, 2] } }),
    'https://[::1]?a=1&a=2',
  );
  assert.equal(url.resolve('http://a/b/c/d?q', '../../../g/.'), 'http://a/g/');
  assert.equal(url.domainToUnicode(url.domainToASCII('Bücher.de')), 'bücher.de');
});

test('querystring keeps repeats, bad escapes and its limit', () => {
  assert.deepEqual(
    { ...querystring.parse('a=1&a=b+c&%zz&d=%C3%A9=') },
    { a: ['1', 'b c'], '%zz': '', d: 'é=' },
  );
  assert.equal(querystring.parse('k&'.repeat(2000)).k.length, 1000);
  assert.equal(querystring.stringify({ 'a b': [1, 'é'], c: null }), 'a%20b=1&a%20b=%C3%A9&c=');
});

test('the legacy format turns its parts into text', () => {
  const parts = {
    protocol: 'http',
    hostname: 1,
    pathname: 2,
    search: new URLSearchParams('a=b'),
    hash: 3,
  };
  assert.equal(url.format(parts), 'http://1/2?a=b#3');
});

test('a URLPattern matches, and names its groups', () => {
  assert.equal(url.URLPattern, URLPattern);
  const pattern = new URLPattern('/books/:id(\\d+)', 'https://shop.test', { ignoreCase: true });
  assert.deepEqual({ ...pattern.exec('https://shop.test/BOOKS/7').pathname.groups }, { id: '7' });
  assert.equal(pattern.test(new URL('https://shop.test/books/new')), false);
  assert.equal(pattern.hasRegExpGroups, true);
  assert.throws(() => new URLPattern('('), { code: 'ERR_INVALID_URL_PATTERN' });
  assert.throws(() => pattern.test(1), { code: 'ERR_INVALID_ARG_TYPE' });
});

test('a setter refuses a wrong receiver before it converts its argument', () => {
  const value = { toString: () => assert.fail('converted') };
  for (const part of ['protocol', 'username', 'host', 'pathname', 'hash'])
    assert.throws(() => Reflect.set(URL.prototype, part, value, {}), TypeError);
});

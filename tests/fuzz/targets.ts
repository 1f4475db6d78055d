// What each fuzzer starts from: whole inputs, and words for it to splice in.
export interface Target {
  longest: number;
  seeds: string[];
  words: string[];
}

const split = (text: string): string[] => text.split('|');

export const TARGETS: Record<string, Target> = {
  http: {
    longest: 200,
    seeds: [
      '\0GET /a?b HTTP/1.1\r\nHost: a\r\n\r\nPUT / HTTP/1.0\r\nContent-Length: 2\r\n\r\nab',
      '\0POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;a=b\r\nc\r\n0\r\nD: e\r\n\r\n',
      '\x01HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\na',
      '\x01HTTP/1.1 200\r\nTransfer-Encoding: gzip, chunked\r\n\r\n1\r\na\r\n0\r\n\r\n',
    ],
    words: split(
      '\r\n|\r\n\r\n|\r\n |Content-Length: |Transfer-Encoding: |chunked|Connection: |close|keep-alive|' +
        'Upgrade: a\r\n|upgrade|Expect: |Proxy-Connection: |CONNECT |HTTP/1.0|HTTP/0.9|HTTP/2.0|' +
        'http://a/| 101| 204| 304|;a="b"',
    ),
  },
  url: {
    longest: 100,
    seeds: ['\nhttps://u:p@a.b:8/c/../d?e#f', 'http://a/b/c?d\n../e', 'file:///a\nb', '\nx:y z'],
    words: split(
      "http://|https://|ws:|ftp:|file://|//|/./|/../|%2e|[::1]|1.2.3.4|0x|xn--|:80|c:|'",
    ),
  },
  exports: {
    longest: 200,
    seeds: [
      '.\n{"exports":{"require":"./a","node":{"import":["b","./c"]},"default":null}}',
      './a/b\n{"exports":{"./a/*":"./c/*.js","./a/b":null,"./*":["./*"]}}',
      '#a/b\n{"imports":{"#a/*":{"default":"./*"},"#b":"fs"}}',
    ],
    words: split('"./|/../|node_modules|%2e|%2f|\\\\|"default":|"node":|"0":|null|[]|{}|*|//'),
  },
  env: {
    longest: 80,
    seeds: ['# a\nexport A=b # c\nB="d\\ne\nf"\nC=\'g\'\nD=`h`\n'],
    words: split('export |\r\n|="|\\n| #'),
  },
  clone: { longest: 300, seeds: ['\x0a\x02\0\x04\x01a\x01\x0b\x02\x06abcdefgh\x02'], words: [] },
  ipc: { longest: 300, seeds: ['\0\x01a\n\nbc\nd', '\x01\x03\0\0\0\x01a\0\0\0\0'], words: [] },
  control: {
    longest: 120,
    seeds: [
      '\0profile 1\n',
      '\x01GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n',
      '\x02# HELP a b\n# TYPE a histogram\na_bucket{le="1"} 2\na{le="+Inf"} 3\n',
    ],
    words: split('metrics|stalls|stack|stack text|alive|record|record-end|HEAD |/readyz|/livez'),
  },
};

// load: {"name": "node:http2, TLS and the compatibility API", "protocol": "https", "streams": 10, "connections": 16}
// load: {"name": "node:http2, TLS and a browser's headers", "protocol": "https", "streams": 10, "connections": 16, "headers": {"user-agent": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36", "accept": "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8", "accept-encoding": "gzip, deflate, br, zstd", "accept-language": "en-GB,en;q=0.9", "cookie": "session=6f1d2c9a8b7e4f30a1b2c3d4e5f60718; theme=dark", "referer": "https://shop.example/catalogue/lamps?page=2", "sec-fetch-dest": "document", "sec-fetch-mode": "navigate", "sec-fetch-site": "same-origin"}}
// load: {"name": "node:http2, TLS and a response of 1 MB", "protocol": "https", "streams": 2, "requests": 600, "connections": 4, "path": "/large"}
'use strict';
const { localhost } = require('../../tests/support/certificates.cjs');

const large = Buffer.alloc(1e6, 'x');
const server = require('node:http2').createSecureServer(localhost, (request, response) => {
  response.setHeader('Content-Type', 'text/plain');
  if (request.url === '/large') response.end(large);
  else response.end(request.headers['accept-language'] ?? 'Hello, world\n');
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));

// load: {"name": "node:http, one header and a short body", "memory": true}
// load: {"name": "node:http, a browser's headers", "path": "/headers", "headers": {"User-Agent": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36", "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8", "Accept-Encoding": "gzip, deflate, br, zstd", "Accept-Language": "en-GB,en;q=0.9", "Cookie": "session=6f1d2c9a8b7e4f30a1b2c3d4e5f60718; theme=dark; consent=analytics%3Dno", "Referer": "https://shop.example/catalogue/lamps?page=2", "Sec-Ch-Ua-Mobile": "?0", "Sec-Ch-Ua-Platform": "Linux", "Sec-Fetch-Dest": "document", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Site": "same-origin", "Upgrade-Insecure-Requests": "1"}}
// load: {"name": "node:http, a POST of 1 KB", "bodyBytes": 1000}
// load: {"name": "node:http, a POST of 10 MB", "bodyBytes": 10000000, "connections": 4}
// load: {"name": "node:http, a body in three writes", "path": "/pieces"}
// load: {"name": "node:http, a new connection for each request", "headers": {"Connection": "close"}}
// load: {"name": "node:http, 10,000 connections", "connections": 10000}
'use strict';
const http = require('node:http');

const server = http.createServer((request, response) => {
  response.setHeader('Content-Type', 'text/plain');
  if (request.method === 'POST') {
    let size = 0;
    request.on('data', (chunk) => {
      size += chunk.length;
    });
    request.on('end', () => response.end(`${size} bytes\n`));
  } else if (request.url === '/headers') {
    response.end(request.headers['accept-language']);
  } else if (request.url === '/pieces') {
    response.write('Hello');
    response.write(', ');
    response.end('world\n');
  } else {
    response.end('Hello, world\n');
  }
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));

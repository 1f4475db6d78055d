// load: {"name": "node:http2, a short response", "streams": 10, "connections": 16, "memory": true}
// load: {"name": "node:http2, one request at a time", "streams": 1, "requests": 15000}
// load: {"name": "node:http2, a POST of 1 KB", "streams": 10, "connections": 16, "bodyBytes": 1000}
// load: {"name": "node:http2, a POST of 1 MB", "streams": 2, "requests": 600, "connections": 4, "bodyBytes": 1000000}
// load: {"name": "node:http2, a response of 1 MB", "streams": 2, "requests": 600, "connections": 4, "path": "/large"}
'use strict';
const large = Buffer.alloc(1e6, 'x');

const server = require('node:http2').createServer();
server.on('stream', (stream, headers) => {
  stream.on('error', () => {});
  const answer = (body) => {
    if (stream.closed) return;
    stream.respond({ ':status': 200, 'content-type': 'text/plain' });
    stream.end(body);
  };
  if (headers[':method'] === 'POST') {
    let size = 0;
    stream.on('data', (chunk) => {
      size += chunk.length;
    });
    stream.on('end', () => answer(`${size} bytes\n`));
  } else {
    answer(headers[':path'] === '/large' ? large : 'Hello, world\n');
  }
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));

// Client and server share the process, so each figure counts both ends.
'use strict';
const http2 = require('node:http2');
const { measure } = require('../measure.cjs');

const large = Buffer.alloc(1 << 20, 'a');
const server = http2.createServer().on('stream', (stream, headers) => {
  stream.respond();
  stream.end(headers[':path'] === '/large' ? large : 'hello');
});

function requests(client, path, atOnce) {
  const ask = () =>
    new Promise((resolve) => client.request({ ':path': path }).resume().on('end', resolve));
  return async (count) => {
    for (let index = 0; index < count; index++)
      await Promise.all(Array.from({ length: atOnce }, ask));
  };
}

server.listen(0, '127.0.0.1', async () => {
  const client = http2.connect(`http://127.0.0.1:${server.address().port}`);
  measure('HTTP/2 request, one at a time', requests(client, '/', 1));
  measure('HTTP/2 request, 50 at a time', requests(client, '/', 50), 50);
  await measure('HTTP/2 request for 1 MB', requests(client, '/large', 1));
  client.close();
  server.close();
});

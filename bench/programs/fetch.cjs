'use strict';
const http = require('node:http');
const { measure } = require('../measure.cjs');

const bodies = { '/small': Buffer.alloc(100, 'a'), '/large': Buffer.alloc(1 << 20, 'a') };
const server = http.createServer((request, response) => response.end(bodies[request.url]));

server.listen(0, '127.0.0.1', async () => {
  for (const [label, path] of [
    ['100 B', '/small'],
    ['1 MiB', '/large'],
  ]) {
    await measure(`fetch, ${label}`, async (count) => {
      for (let i = 0; i < count; i++) {
        await (await fetch(`http://127.0.0.1:${server.address().port}${path}`)).arrayBuffer();
      }
    });
  }
  server.close();
  server.closeAllConnections();
});

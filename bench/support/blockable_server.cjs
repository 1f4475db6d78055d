// GET /block?MS holds the loop. With WORKERS it is a cluster, which SIGHUP reloads one at a time.
'use strict';
const cluster = require('node:cluster');
const { once } = require('node:events');
const http = require('node:http');

async function lead() {
  const fork = async () => (await once(cluster.fork(), 'listening'))[0];
  const [{ port }] = await Promise.all(Array.from({ length: process.env.WORKERS }, fork));
  process.on('SIGHUP', async () => {
    for (const old of Object.values(cluster.workers)) {
      await fork();
      old.disconnect();
    }
  });
  console.log(port);
}

function serve() {
  const server = http.createServer((request, response) => {
    const [path, milliseconds] = request.url.split('?');
    if (path === '/block') for (const end = Date.now() + Number(milliseconds); Date.now() < end; );
    response.end(String(process.pid));
  });
  server.listen(process.env.PORT ?? 0, '127.0.0.1', () => {
    if (cluster.isPrimary) console.log(server.address().port);
  });
}

if (process.env.WORKERS && cluster.isPrimary) lead();
else serve();

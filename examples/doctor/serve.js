// Each example has a fault, and its cure when the environment has CURED=1.
'use strict';
const http = require('node:http');

module.exports = function serve({ faulty, cured }) {
  const handle = process.env.CURED ? cured : faulty;
  http
    .createServer(async (_request, response) => response.end(String(await handle())))
    .listen(process.env.PORT ?? 3000, '127.0.0.1');
};

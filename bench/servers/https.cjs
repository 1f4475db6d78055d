// load: {"name": "node:https, a short response", "protocol": "https"}
'use strict';
const { localhost } = require('../../tests/support/certificates.cjs');

const server = require('node:https')
  .createServer(localhost, (_request, response) => response.end('hello'))
  .listen(0, '127.0.0.1', () => console.log(server.address().port));

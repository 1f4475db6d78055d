// Client and server share the process, so each figure counts both ends.
'use strict';
const { once } = require('node:events');
const https = require('node:https');
const { authority, localhost } = require('../../tests/support/certificates.cjs');
const { measure } = require('../measure.cjs');

const large = Buffer.alloc(1 << 20, 'a');
const server = https.createServer(localhost, (request, response) =>
  response.end(request.url === '/large' ? large : 'hello'),
);

function requests(path, agentOptions) {
  const agent = new https.Agent({ ca: authority.cert, ...agentOptions });
  const options = { host: '127.0.0.1', port: server.address().port, path, agent };
  return async (count) => {
    for (let index = 0; index < count; index++) {
      const [response] = await once(https.get(options), 'response');
      await once(response.resume(), 'end');
    }
    agent.destroy();
  };
}

server.listen(0, '127.0.0.1', async () => {
  measure('HTTPS request, kept alive', requests('/', { keepAlive: true }));
  measure('HTTPS request for 1 MB', requests('/large', { keepAlive: true }));
  await measure('HTTPS request with a full handshake', requests('/', { maxCachedSessions: 0 }));
  server.close();
});

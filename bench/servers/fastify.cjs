// load: {"name": "Fastify, a JSON route with a parameter and a query", "path": "/users/42?fields=name"}
'use strict';
const app = require('fastify')();

app.get('/users/:id', async (request) => ({
  id: request.params.id,
  fields: request.query.fields,
  name: 'Ada',
}));
app.listen({ port: 0, host: '127.0.0.1' }).then(() => console.log(app.server.address().port));

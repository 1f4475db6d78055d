// load: {"name": "Express, a JSON route with a parameter and a query", "path": "/users/42?fields=name"}
'use strict';
const app = require('express')();

app.get('/users/:id', (request, response) => {
  response.json({ id: request.params.id, fields: request.query.fields, name: 'Ada' });
});
const server = app.listen(0, '127.0.0.1', () => console.log(server.address().port));

// Serves one case, on one framework.
'use strict';
const { CASE, FRAMEWORK, PORT } = process.env;
const [, , handle] = require('./fixtures/cases.cjs')[CASE];

const app = require(FRAMEWORK)();
app.get('/', async (_request, response) => response.send({ result: await handle() }));
app.listen({ port: Number(PORT), host: '127.0.0.1' });

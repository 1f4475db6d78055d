'use strict';
const { test } = require('../../support/harness.cjs');
const { runProgram } = require('./program.cjs');

const programs = {
  'express-stack.cjs': 'Express serves behind its usual middleware',
  'express-piscina.cjs': 'Express keeps answering while Piscina computes',
  'fastify-pino.mjs': 'Fastify logs through a pino transport thread',
  'hono.mjs': 'Hono serves Request and Response handlers',
  'koa.mjs': 'Koa serves, and learns that a client has left',
  'nest.cjs': 'Nest starts, serves and shuts down',
  'ws-chat.cjs': 'ws echoes and broadcasts',
  'http-clients.mjs': 'axios and fetch call HTTP and HTTPS services',
  'jwt-auth.cjs': 'jsonwebtoken signs and verifies',
  'prom-client.cjs': "prom-client's default metrics hold real values",
  'request-context.mjs': 'a request id follows its request through every kind of step',
  'cluster-graceful.cjs': 'a cluster replaces a worker, and drains on SIGTERM',
};
for (const [file, name] of Object.entries(programs)) test(name, () => runProgram(file));

// Start and load Express and Fastify
require('express')();
require('fastify')();

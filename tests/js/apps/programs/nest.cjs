'use strict';
// A NestJS module with no build step: decorators are applied as plain calls.
// Nest ships as ES modules, so this also checks require() of an ES module.
require('reflect-metadata');
const assert = require('node:assert/strict');
const {
  Controller,
  Get,
  Inject,
  Injectable,
  Module,
  NotFoundException,
  Param,
  ParseIntPipe,
} = require('@nestjs/common');
const { NestFactory } = require('@nestjs/core');
const { map } = require('rxjs');
const { request } = require('./support/net.cjs');

const lifecycle = [];

class Greeter {
  onModuleInit() {
    lifecycle.push('init');
  }
  onApplicationShutdown() {
    lifecycle.push('shutdown');
  }
  async greet(id) {
    if (id !== 1) throw new NotFoundException('no such user');
    return 'Hello, Ada';
  }
}
Injectable()(Greeter);

class HelloController {
  constructor(greeter) {
    this.greeter = greeter;
  }
  hello(id) {
    return this.greeter.greet(id);
  }
}
Inject(Greeter)(HelloController, undefined, 0);
Param('id', ParseIntPipe)(HelloController.prototype, 'hello', 0);
Get(':id')(
  HelloController.prototype,
  'hello',
  Object.getOwnPropertyDescriptor(HelloController.prototype, 'hello'),
);
Controller('hello')(HelloController);

class AppModule {}
Module({ controllers: [HelloController], providers: [Greeter] })(AppModule);

async function main() {
  const app = await NestFactory.create(AppModule, { abortOnError: false });
  app.useGlobalInterceptors({
    intercept: (_context, next) => next.handle().pipe(map((data) => ({ data }))),
  });
  app.enableShutdownHooks();
  await app.listen(0, '127.0.0.1');
  const base = await app.getUrl();

  assert.deepEqual((await request(`${base}/hello/1`)).json(), { data: 'Hello, Ada' });
  assert.equal((await request(`${base}/hello/2`)).json().message, 'no such user');
  assert.equal((await request(`${base}/hello/ada`)).status, 400);

  await app.close();
  assert.deepEqual(lifecycle, ['init', 'shutdown']);
  console.log('ok nest');
}
main();

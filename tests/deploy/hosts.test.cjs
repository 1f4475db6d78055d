// Three hosts behind deploy/nginx/app.conf. The requests are POSTs, which nginx never sends twice.
'use strict';
const assert = require('node:assert/strict');
const http = require('node:http');
const { scratch, test } = require('../support/harness.cjs');
const { answers, eventually, startProgram } = require('../support/service.cjs');
const { ROOT, SPINDLE, ip, run } = require('./support.cjs');

const folder = scratch({
  'server.js': `require('node:http').createServer((request, response) => {
    setTimeout(() => response.end(process.env.LIFE + ' ' + request.url), Math.random() * 20);
  }).listen(3000);`,
  'var/tmp/nginx/.keep': '',
  'nginx.conf': `daemon off; master_process off; user root; pid nginx.pid; events {}
    http {
      access_log off;
      proxy_read_timeout 5s;
      add_header Tried $upstream_addr always;
      include ${ROOT}/deploy/nginx/app.conf;
    }`,
});

class Host {
  lives = 0;

  constructor(number) {
    this.address = `10.0.0.${number}`;
    this.link = `host${number}`;
    this.holder = startProgram('unshare', ['--net', 'sh', '-c', 'echo ready; exec sleep 600']);
    this.entry = [`--net=/proc/${this.holder.pid}/ns/net`];
  }

  async connect() {
    await this.holder.until(/ready/);
    ip(`link add ${this.link} up type veth peer name wire netns ${this.holder.pid}`);
    ip(`address add 10.0.0.1 peer ${this.address} dev ${this.link}`);
    const input = `link set wire up\naddress add ${this.address} peer 10.0.0.1 dev wire\n`;
    run('nsenter', [...this.entry, 'ip', '-batch', '-'], { input });
  }

  /** Returns once it has answered through nginx. */
  async start(load) {
    const life = `${this.address}#${++this.lives}`;
    const words = [SPINDLE, 'serve', 'server.js', '--instances=2'];
    this.service = startProgram('nsenter', [...this.entry, ...words], {
      cwd: folder,
      env: { LIFE: life },
    });
    await this.service.until(/is serving/);
    if (load) await eventually(() => load.answered[life] > 20);
  }
}

/** Sixteen clients, each with one request at a time. */
function startLoad() {
  const agent = new http.Agent({ keepAlive: true });
  const load = { sent: 0, answered: {}, lost: [] };
  const ask = (path) =>
    new Promise((resolve, reject) => {
      const options = { host: '127.0.0.1', path, agent, method: 'POST' };
      http.request(options, resolve).on('error', reject).end();
    });
  let goesOn = true;
  const clients = Array.from({ length: 16 }, async () => {
    while (goesOn) {
      const path = `/${++load.sent}`;
      const response = await ask(path);
      const [life, echo] = Buffer.concat(await response.toArray())
        .toString()
        .split(' ');
      if (echo === path) load.answered[life] = (load.answered[life] ?? 0) + 1;
      else load.lost.push({ status: response.statusCode, tried: response.headers.tried });
    }
  });
  load.stop = async () => {
    goesOn = false;
    await Promise.all(clients);
    agent.destroy();
    console.log(`${load.lost.length} of ${load.sent} requests were lost`);
  };
  return load;
}

const hosts = [11, 12, 13].map((number) => new Host(number));
const nginx = startProgram('nginx', ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr']);

test('a rolling restart loses no request', async () => {
  for (const host of hosts) await host.connect().then(() => host.start());
  await answers(80);
  const load = startLoad();
  for (const host of [...hosts, ...hosts, ...hosts]) {
    host.service.kill('SIGTERM');
    assert.equal(await host.service.ended, 0);
    await host.start(load);
  }
  await load.stop();
  assert.deepEqual(load.lost, [], nginx.output.slice(-2000));
});

test('losing a host loses only the requests on its own connections', async () => {
  const [victim, survivor] = hosts;
  const life = `${survivor.address}#${survivor.lives}`;
  const load = startLoad();
  await eventually(() => load.answered[life] > 50);
  // As when the power fails: its packets vanish, and no connection is reset.
  run('nsenter', [...victim.entry, 'ip', 'address', 'flush', 'dev', 'wire']);
  victim.service.kill('SIGKILL');
  await eventually(() => load.lost.length > 0 && load.answered[life] > 500);
  await load.stop();
  for (const { tried } of load.lost) assert.equal(tried, `${victim.address}:3000`);
  assert.ok(load.lost.length <= 16, 'More were lost than it can have had connections');
  for (const child of [nginx, ...hosts.flatMap((host) => [host.service, host.holder])])
    child.kill();
});

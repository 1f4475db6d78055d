// spindle-only: the supervisor is spindle's own.
'use strict';
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { scratch, test } = require('../../support/harness.cjs');
const {
  Line,
  answers,
  command,
  eventually,
  freePort,
  get,
  startProgram,
  startSelf,
} = require('../../support/service.cjs');
const { APP, isRunning, newName, serve } = require('./support.cjs');

const json = async (port) => JSON.parse((await answers(port)).body);
const serveOnce = (files, ...args) => command(['serve', ...args], { cwd: scratch(files) });

test('instances share the port, are numbered, and can be scaled and stopped', async () => {
  await using service = await serve({
    flags: ['--max-old-space-size=300', '--', '--name', 'theirs'],
  });
  const { args, execArgv } = await json(service.port);
  assert.deepEqual([args, execArgv], [['--name', 'theirs'], ['--max-old-space-size=300']]);
  assert.equal((await service.order('scale', '3')).status, 0);
  const slots = new Set();
  await eventually(async () => {
    for (const { slot } of await Promise.all(Array.from({ length: 9 }, () => json(service.port))))
      slots.add(slot);
    return slots.size === 3;
  });
  assert.deepEqual([...slots].sort(), ['0', '1', '2']);
  assert.match(
    (await service.order('status')).stdout,
    /^NAME +ID +PID +STATE.*\n(.* serving .* MiB.*\n){3}$/,
  );
  assert.equal((await service.order('scale', 'lots')).status, 9);
  assert.equal((await service.order('stop')).status, 0);
  assert.equal(await service.ended, 0);
  assert.match((await service.order('status')).stderr, /no service called/);
});

test('SIGTERM lets requests finish, refuses new ones, and tells the app', async () => {
  const tail = "\nprocess.on('SIGINT', () => { console.log('told'); server.close(); });";
  const admin = await freePort();
  await using service = await serve({
    files: { 'app.cjs': APP + tail },
    flags: ['--admin', `${admin}`],
  });
  using line = new Line(service.port);
  await line.json('/');
  const { body } = await get(admin, '/metrics');
  assert.equal(body.match(/^process_open_fds\{app="[^"]+",slot="[01]"\} \d+$/gm).length, 2);
  assert.equal(body.match(/^# TYPE process_open_fds/gm).length, 1);
  assert.equal((await get(admin, '/readyz')).status, 200);
  const slow = line.json('/slow?1500');
  service.kill('SIGTERM');
  await eventually(async () => (await get(admin, '/readyz')).status === 503);
  await eventually(() =>
    get(service.port, '/').then(
      () => false,
      ({ code }) => code === 'ECONNREFUSED',
    ),
  );
  await slow;
  assert.equal(await service.ended, 0);
  assert.equal(service.output.match(/told/g).length, 2);
});

test('a killed instance is replaced, and a killed supervisor leaves nothing behind', async () => {
  const name = newName();
  const service = await serve({ name });
  process.kill((await service.instances())[0].pid, 'SIGKILL');
  await service.until(/was ended by SIGKILL; restarting/);
  await eventually(async () =>
    (await service.instances()).every(({ state }) => state === 'serving'),
  );
  const instances = await service.instances();
  assert.deepEqual(
    instances.map(({ restarts }) => restarts),
    [1, 0],
  );
  assert.match((await serveOnce({ 'a.js': '' }, 'a.js', '--name', name)).stderr, /is in use/);

  get(service.port, '/hold?/never').catch(() => {});
  await service.until(/holding/);
  service.kill('SIGKILL');
  await eventually(() => !instances.some(({ pid }) => isRunning(pid)));
  await using _again = await serve({ name });
});

test('a crash loop backs off, and ends with a failure', async () => {
  const apps = [
    {
      name: newName(),
      script: 'a.js',
      max_restarts: 2,
      min_uptime: '20s',
      exp_backoff_restart_delay: 10,
    },
  ];
  const { status, stderr } = await serveOnce(
    { 'a.js': 'throw new Error("no database")', 'e.json': JSON.stringify({ apps }) },
    'e.json',
  );
  assert.equal(status, 1);
  assert.match(
    stderr,
    /no database[\s\S]*restarting in 10 ms[\s\S]*restarting in 15 ms[\s\S]*giving up/,
  );
});

test('output passes through in whole lines', async () => {
  const script = `const mark = process.env.NODE_APP_INSTANCE;
    for (let line = 0; line < 200; line++) for (const text of [mark.repeat(700), mark.repeat(300), '\\n']) process.stdout.write(text);
    process.stdout.write(mark.repeat(1000));`;
  const apps = [{ name: newName(), script: 'a.js', instances: 2, autorestart: false }];
  const { status, stdout } = await serveOnce(
    { 'a.js': script, 'e.json': JSON.stringify(apps) },
    'e.json',
  );
  assert.equal(status, 0);
  assert.deepEqual(
    stdout.trimEnd().split('\n').sort(),
    ['0', '1'].flatMap((mark) => Array(201).fill(mark.repeat(1000))),
  );
});

test('a handle that is sent to the supervisor holds up no later message', async () => {
  const app = `${APP}
    const udp = require('node:dgram').createSocket('udp4').bind(0, '127.0.0.1', () => {
      process.send('a socket', udp);
      process.send('ready', () => console.log('sent'));
    });`;
  await using service = await serve({ script: 'app.cjs', files: { 'app.cjs': app } });
  await eventually(() => service.output.includes('sent'));
});

test('an ecosystem file gives several apps their settings, and its ignored keys are named', async () => {
  const [name, other, otherPort] = [newName(), newName(), await freePort()];
  const config = `\uFEFFconsole.log('noise');\r\nmodule.exports = { deploy: {}, apps: [
    { name: '${name}', script: '../app.cjs', cwd: 'wörk dir', args: '-x "a b"', node_args: ['--no-warnings'], instances: 2,
      exec_mode: 'cluster', watch: true, env: { COLOUR: 'red' }, env_production: { COLOUR: 'blue' }, max_memory_restart: '150M',
      min_uptime: 10, out_file: 'logs/out.log', wait_ready: true },
    { name: '${other}', script: 'app.cjs', env: { PORT: ${otherPort} } } ] };`;
  const app = `${APP}\nconsole.log('started'); setTimeout(() => process.send('ready'), 50);`;
  const files = { 'app.cjs': app, 'ecosystem.config.js': config, 'wörk dir/keep': '' };
  await using service = await serve({
    script: 'ecosystem.config.js',
    files,
    name,
    flags: ['--env', 'production'],
  });
  const { args, colour, cwd, execArgv } = await json(service.port);
  assert.deepEqual(
    [args, colour, cwd, execArgv],
    [['-x', 'a b'], 'blue', `${service.folder}/wörk dir`, ['--no-warnings']],
  );
  assert.equal((await json(otherPort)).colour, undefined);
  assert.match(service.output, /"deploy" is ignored[\s\S]*apps\[0\]: "watch" is ignored/);
  await eventually(() => fs.readFileSync(`${cwd}/logs/out.log`, 'utf8') === 'started\nstarted\n');

  const { pid } = JSON.parse((await get(service.port, '/hoard')).body);
  await service.until(/over its memory limit/);
  await eventually(() => !isRunning(pid));
  assert.equal((await command(['stop', other])).status, 0);
  assert.equal((await get(service.port, '/')).status, 200);
});

test('a wrong configuration names the file, the key and the cause, and starts nothing', async () => {
  const good = { name: newName(), script: 'a.js' };
  for (const [apps, message] of [
    [
      [good, { script: 'a.js', instances: 'many' }],
      /e\.json: apps\[1\]: "instances" must be .*, not "many"/,
    ],
    [[{ ...good, max_memory_restart: '3 bananas' }], /"max_memory_restart" must be/],
    [[{ ...good, kill_timeout: -1 }], /"kill_timeout" must be/],
    [[{ name: 'x' }], /apps\[0\]: "script" is missing/],
    [[{ script: 'b.js' }], /"script": there is no file .*b\.js/],
    [[{ ...good, cwd: 'nowhere' }], /"cwd": there is no folder/],
    [[good, good], /apps\[1\]: "name": another app/],
    [[], /"apps" is empty/],
  ]) {
    const { status, stdout, stderr } = await serveOnce(
      { 'a.js': 'console.log(1)', 'e.json': JSON.stringify({ apps }) },
      'e.json',
    );
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, message);
  }
  assert.match(
    (await serveOnce({ 'e.config.js': 'module.exports = {{' }, 'e.config.js')).stderr,
    /e\.config\.js:1[\s\S]*SyntaxError/,
  );
  assert.match(
    (await serveOnce({ 'e.json': JSON.stringify(good), 'a.js': '' }, 'e.json', '--env', 'qa'))
      .stderr,
    /no app has "env_qa"/,
  );
  assert.match((await serveOnce({}, 'a.js', '--instnces', '2')).stderr, /bad option: --instnces/);
});

test('it tells systemd when it is ready, reloading and stopping', async () => {
  const path = `${scratch()}/notify`;
  const listen = `import socket, sys
s = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM); s.bind(sys.argv[1]); print('bound', flush=True)
while True: print(s.recv(999).decode(), flush=True)`;
  await using manager = startProgram('python3', ['-c', listen, path]);
  await manager.until(/bound/);
  await using service = await serve({ env: { NOTIFY_SOCKET: path, WATCHDOG_USEC: 100_000 } });
  await service.order('reload');
  service.kill('SIGTERM');
  await manager.until(
    /READY=1[\s\S]*RELOADING=1\nMONOTONIC_USEC=\d+[\s\S]*READY=1[\s\S]*STOPPING=1/,
  );
  await manager.until(/WATCHDOG=1[\s\S]*WATCHDOG=1/);
});

test('`top` keeps printing the table', async () => {
  const name = newName();
  await using _service = await serve({ name });
  await using top = startSelf(['top', name]);
  await top.until(/(NAME .*\n.* serving .*\n.* serving .*\n\n?){2}/);
});

// These need the right to change user, or to make namespaces.
if (process.getuid() === 0 && spawnSync('unshare', ['--pid', '--fork', 'true']).status === 0) {
  test('another user cannot control the service', async () => {
    const name = newName();
    await using service = await serve({ name });
    const [socket] = new RegExp(`(?<=@)spindle/\\S*/${name}$`, 'm').exec(
      fs.readFileSync('/proc/net/unix', 'utf8'),
    );
    const script = `require('node:net'); process.setuid(65534);
      net.connect('\\0${socket}').on('error', () => {}).on('data', console.log).on('close', () => console.log('closed')).write('stop\\n')`;
    assert.equal((await command(['-e', script])).stdout, 'closed\n');
    assert.equal((await get(service.port, '/')).status, 200);
  });

  test('as the first process it reaps orphans', async () => {
    const script = `const { execSync } = require('node:child_process');
      execSync('sleep 0.05 &', { stdio: 'ignore' });
      setInterval(() => {
        if (require('node:fs').readdirSync('/proc').filter(Number).length === 2) process.exit(console.log('reaped', process.ppid));
      }, 20);`;
    const cwd = scratch({
      'a.js': script,
      'e.json': JSON.stringify({ script: 'a.js', autorestart: false }),
    });
    await using init = startProgram(
      'unshare',
      ['--pid', '--fork', '--kill-child', '--mount-proc', process.execPath, 'serve', 'e.json'],
      { cwd },
    );
    await init.until(/reaped 1/);
  });
}

// The toolchain's PostgreSQL and Redis, on loopback. A server's `env` tells a client where it is.
'use strict';
const { execFileSync } = require('node:child_process');
const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { scratch } = require('../../support/harness.cjs');
const { freePort, startProgram } = require('../../support/service.cjs');

const TOOLCHAIN = fs.realpathSync(path.join(__dirname, '../../../.toolchain'));
const NOBODY = { uid: 65534, gid: 65534 };
const print = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' }).trim();

/** Rewrites the paths in a program as conda did, into the run of zeros that it left after each. */
function relocate(program, prefix) {
  const installedPath = new RegExp(`${RegExp.escape(TOOLCHAIN)}([^\0]*)\0{${prefix.length},}`, 'g');
  const image = fs.readFileSync(program, 'latin1');
  const move = (whole, rest) => `${prefix}${rest}`.padEnd(whole.length, '\0');
  fs.writeFileSync(program, image.replace(installedPath, move), 'latin1');
}

/** Copies what PostgreSQL runs on to `prefix`. */
function copyPostgres(prefix) {
  const ask = (flag) => fs.realpathSync(print(`${TOOLCHAIN}/bin/pg_config`, flag));
  const [shared, modules] = [ask('--sharedir'), ask('--pkglibdir')];
  const programs = ['initdb', 'postgres'].map((name) => `${TOOLCHAIN}/bin/${name}`);
  const libraries = Array.from(print('ldd', ...programs).matchAll(/=> (.+) \(0x/g), (found) =>
    path.normalize(found[1]),
  );
  const data =
    '{postgres.bki,*.sample,*.sql,*.txt,extension/plpgsql*,timezonesets/*,tsearch_data/*}';
  for (const file of new Set([
    ...programs,
    ...libraries.filter((library) => library.startsWith(TOOLCHAIN)),
    ...['plpgsql', 'dict_snowball'].map((name) => `${modules}/${name}.so`),
    ...fs.globSync(data, { cwd: shared }).map((name) => `${shared}/${name}`),
  ])) {
    const copy = path.join(prefix, path.relative(TOOLCHAIN, file));
    fs.mkdirSync(path.dirname(copy), { recursive: true });
    fs.copyFileSync(file, copy);
    if (programs.includes(file)) relocate(copy, prefix);
  }
}

async function startPostgres() {
  const password = randomUUID();
  const home = scratch({ password });
  let bin = `${TOOLCHAIN}/bin`;
  let options = { cwd: home, env: { TZ: 'GMT' }, killSignal: 'SIGINT' };
  if (process.getuid() === 0) {
    // PostgreSQL refuses to run as root, and another user may not be able to read the checkout.
    copyPostgres(home);
    print('chown', '-R', `${NOBODY.uid}:${NOBODY.gid}`, home);
    bin = `${home}/bin`;
    options = { ...options, ...NOBODY };
  }
  const setup =
    '-D data -U spindle -A scram-sha-256 --pwfile=password -E UTF8 --locale=C --no-sync';
  execFileSync(`${bin}/initdb`, setup.split(' '), { ...options, stdio: 'pipe' });
  const port = String(await freePort());
  const args = ['-D', 'data', '-h', '127.0.0.1', '-p', port, '-k', '', '-F'];
  const server = startProgram(`${bin}/postgres`, args, options);
  await server.until(/ready to accept connections/);
  server.env = {
    PGHOST: '127.0.0.1',
    PGPORT: port,
    PGUSER: 'spindle',
    PGPASSWORD: password,
    PGDATABASE: 'postgres',
    PGSSLMODE: 'disable',
  };
  return server;
}

async function startRedis() {
  const port = String(await freePort());
  const args = ['--bind', '127.0.0.1', '--port', port, '--save', '', '--dir', scratch()];
  const server = startProgram(`${TOOLCHAIN}/bin/redis-server`, args);
  await server.until(/Ready to accept connections/);
  server.env = { REDIS_PORT: port };
  return server;
}

module.exports = { startPostgres, startRedis };

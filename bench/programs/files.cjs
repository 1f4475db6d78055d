'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { measure } = require('../measure.cjs');

const folder = fs.mkdtempSync(path.join(require('node:os').tmpdir(), 'bench-'));
process.on('exit', () => fs.rmSync(folder, { recursive: true }));

for (const [label, size] of [
  ['4 KiB', 4096],
  ['4 MiB', 4 << 20],
]) {
  const file = path.join(folder, label);
  const contents = Buffer.alloc(size, 'spindle');
  fs.writeFileSync(file, contents);
  measure(`fs.promises.readFile, ${label}`, async (count) => {
    for (let i = 0; i < count; i++) await fs.promises.readFile(file);
  });
  measure(`fs.readFileSync, ${label}`, (count) => {
    for (let i = 0; i < count; i++) fs.readFileSync(file);
  });
  measure(`fs.createReadStream, ${label}`, async (count) => {
    for (let i = 0; i < count; i++)
      await new Promise((end) => fs.createReadStream(file).on('close', end).resume());
  });
}

const small = path.join(folder, '4 KiB');
measure(
  'fs.promises.readFile, 4 KiB, 64 at once',
  (count) =>
    Promise.all(
      Array.from({ length: 64 }, async () => {
        for (let i = 0; i < count; i++) await fs.promises.readFile(small);
      }),
    ),
  64,
);
measure('fs.statSync', (count) => {
  for (let i = 0; i < count; i++) fs.statSync(small);
});
measure('fs.promises.stat', async (count) => {
  for (let i = 0; i < count; i++) await fs.promises.stat(small);
});
measure('path.join', (count) => {
  for (let i = 0; i < count; i++) path.join('/srv/app/public', '../assets', `image-${i & 255}.png`);
});
measure('path.join, with nothing to tidy', (count) => {
  for (let i = 0; i < count; i++) path.join('/srv/app/public', 'assets', `image-${i & 255}.png`);
});
measure('path.resolve', (count) => {
  for (let i = 0; i < count; i++) path.resolve('/srv/app', `lib/route-${i & 255}.js`);
});

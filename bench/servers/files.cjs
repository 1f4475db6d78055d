// load: {"name": "express.static, a file of 4 KiB", "path": "/small"}
// load: {"name": "express.static, a file of 4 MiB", "path": "/large", "connections": 8}
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const express = require('express');

// The server is killed, so its files go where the build's do.
const folder = path.join(__dirname, '../../build/bench-files');
fs.mkdirSync(folder, { recursive: true });
fs.writeFileSync(path.join(folder, 'small'), Buffer.alloc(4 << 10, 'spindle'));
fs.writeFileSync(path.join(folder, 'large'), Buffer.alloc(4 << 20, 'spindle'));

const server = express()
  .use(express.static(folder))
  .listen(0, '127.0.0.1', () => console.log(server.address().port));

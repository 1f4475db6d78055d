// Lays out all that an installed spindle needs in a new folder, which works wherever it is moved.
//
//   node packaging/stage.ts PROGRAM TOOLCHAIN FOLDER
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import { forBash, forFish, forZsh } from '../tools/manual/completions.ts';
import { readHelp } from '../tools/manual/help.ts';
import { toManPage } from '../tools/manual/reference.ts';
import { gatherLicences } from './licences.ts';

const root = path.resolve(import.meta.dirname, '..');
const [program = '', given = '', folder = ''] = process.argv
  .slice(2)
  .map((word) => path.resolve(word));
const toolchain = fs.realpathSync(given);

// OpenSSL loads its configuration, and any module named there, from the prefix that it was installed
// in. On another machine anybody might own that path, so the package's copy gets one that only root can.
const CONFIGURATION_PREFIX = '/etc/spindle';

function write(name: string, contents: string | Buffer, mode = 0o644): void {
  fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  fs.writeFileSync(path.join(folder, name), contents, { mode });
}

/** Those that come from the toolchain. The C library is left to the system. */
function loadedLibraries(): string[] {
  const listing = execFileSync('ldd', [program], {
    encoding: 'utf8',
    env: { PATH: process.env.PATH },
  });
  return Array.from(listing.matchAll(/=> (.+) \(0x/g), ([, file = '']) => file).filter((file) =>
    fs.realpathSync(file).startsWith(`${toolchain}/`),
  );
}

/** conda leaves room for a longer prefix after each such C string. */
function withoutToolchainPath(library: Buffer): Buffer {
  for (let at = library.indexOf(toolchain); at >= 0; at = library.indexOf(toolchain, at + 1)) {
    const end = library.indexOf(0, at);
    const text = library.toString('utf8', at, end).replaceAll(toolchain, CONFIGURATION_PREFIX);
    library.fill(0, at, end).write(text, at);
  }
  return library;
}

fs.mkdirSync(folder);
write('bin/spindle', fs.readFileSync(program), 0o755);
const patch = ['--force-rpath', '--set-rpath', '$ORIGIN/../lib/spindle', `${folder}/bin/spindle`];
execFileSync(`${toolchain}/bin/patchelf`, patch);

const libraries = loadedLibraries();
for (const file of libraries) {
  write(`lib/spindle/${path.basename(file)}`, withoutToolchainPath(fs.readFileSync(file)));
}
for (const [name, text] of gatherLicences(root, toolchain, libraries)) {
  write(`share/doc/spindle/licences/${name}`, text);
}

const pages = readHelp(`${folder}/bin/spindle`);
write('share/man/man1/spindle.1', toManPage(pages, manifest.version));
write('share/bash-completion/completions/spindle', forBash(pages));
write('share/zsh/site-functions/_spindle', forZsh(pages));
write('share/fish/vendor_completions.d/spindle.fish', forFish(pages));

for (const [pattern, place] of [
  ['types/*.*', 'share/spindle'],
  ['{*.md,docs/*.*,deploy/**/{*.*,Dockerfile}}', 'share/doc/spindle'],
] as const) {
  for (const file of fs.globSync(pattern, { cwd: root })) {
    write(`${place}/${file}`, fs.readFileSync(path.join(root, file)));
  }
}

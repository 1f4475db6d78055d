// Compiles src/modules into BUILD/units: one function body for each file and each npm package.
// It also declares their types for `require`, in BUILD/types.
import fs from 'node:fs';
import path from 'node:path';
import { linkUnit } from './link.ts';
import { bundlePackage, bundlePage } from './packages.ts';

const root = path.resolve(import.meta.dirname, '../..');
const sources = path.join(root, 'src/modules');
const build = path.resolve(process.argv[2] ?? 'build');
const units = path.join(build, 'units');

const modified = (file: string): number =>
  fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const toolsModified = Math.max(
  ...fs.readdirSync(import.meta.dirname).map((name) => modified(`${import.meta.dirname}/${name}`)),
  modified(path.join(root, 'package-lock.json')),
);
const outputOf = (id: string): string => path.join(units, `${id.slice(1)}.js`);

/** V8 reads a unit in place as one-byte text. */
function escapeNonAscii(text: string): string {
  const escapeUnit = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/[\u0080-\uffff]/g, escapeUnit);
}

async function refresh(id: string, since: number, make: () => Promise<string>): Promise<string> {
  const output = outputOf(id);
  if (modified(output) <= Math.max(since, toolsModified)) {
    const text = escapeNonAscii(await make());
    fs.mkdirSync(path.dirname(output), { recursive: true });
    fs.writeFileSync(output, text);
  }
  return fs.readFileSync(output, 'latin1');
}

/** Imports are bound as constants, which a cycle would leave undefined. */
function refuseCycles(imports: Map<string, string[]>): void {
  const done = new Set<string>();
  const visit = (id: string, chain: string[]): void => {
    if (chain.includes(id)) {
      const cycle = [...chain.slice(chain.indexOf(id)), id].join(' -> ');
      throw new Error(`Import cycle: ${cycle}. Call require() where one of them is used.`);
    }
    if (done.has(id)) return;
    for (const next of imports.get(id) ?? []) visit(next, [...chain, id]);
    done.add(id);
  };
  for (const id of imports.keys()) visit(id, []);
}

const imports = new Map<string, string[]>();
for (const file of fs.globSync('**/*.ts', { cwd: sources, exclude: ['**/*.d.ts'] })) {
  const id = `#${file.slice(0, -'.ts'.length)}`;
  const source = path.join(sources, file);
  const text = await refresh(id, modified(source), () => linkUnit(id, source));
  imports.set(
    id,
    Array.from(text.matchAll(/require\("(#[^"]+)"\)\/\*import\*\//g), (match) => match[1] ?? ''),
  );
}
refuseCycles(imports);

const packages = new Set([...imports.values()].flat().filter((id) => id.startsWith('#npm/')));
for (const id of packages)
  await refresh(id, 0, () => bundlePackage(id.slice('#npm/'.length), root));

const REPORT = '#asset/report';
const page = path.join(root, 'src/doctor/page');
const pageModified = Math.max(...fs.readdirSync(page).map((name) => modified(`${page}/${name}`)));
await refresh(REPORT, pageModified, () => bundlePage(path.join(page, 'main.ts')));

const current = new Set([...imports.keys(), ...packages, REPORT].map(outputOf));
for (const file of fs.globSync(`${units}/**/*.js`)) if (!current.has(file)) fs.rmSync(file);

const rows = [...imports.keys()].sort().map((id) => `  '${id}': typeof import('${id}');\n`);
fs.mkdirSync(path.join(build, 'types'), { recursive: true });
fs.writeFileSync(path.join(build, 'types/units.d.ts'), `interface Units {\n${rows.join('')}}\n`);

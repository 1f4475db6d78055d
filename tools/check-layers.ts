// Each folder of src includes only those below it, and the lowest four never include V8.
import fs from 'node:fs';

const LAYERS = 'base loop io protocols engine monitor modules supervisor doctor cli'.split(' ');
const FIRST_WITH_V8 = LAYERS.indexOf('engine');

const faults: string[] = [];
for (const file of fs.globSync('src/**/*.{h,cc}')) {
  const rank = LAYERS.indexOf(file.split('/')[1] ?? '');
  if (rank < 0) faults.push(`${file} is in no layer`);
  for (const [, header = ''] of fs
    .readFileSync(file, 'utf8')
    .matchAll(/^#include ["<](.*)[">]/gm)) {
    const isV8 = /^(v8|cppgc\/|libplatform\/)/.test(header);
    const needs = isV8 ? FIRST_WITH_V8 : LAYERS.indexOf(header.split('/')[0] ?? '');
    if (needs > rank || /^(\.\.|node\.h|uv\.h)/.test(header)) {
      faults.push(`${file} may not include ${header}`);
    }
  }
}
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;

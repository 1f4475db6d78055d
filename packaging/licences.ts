// Finds the licence of everything that others wrote and the package holds.
import fs from 'node:fs';
import path from 'node:path';

interface Component {
  name: string;
  version: string;
  license: string;
  texts: string[];
}

interface CondaRecord extends Component {
  files: string[];
  extracted_package_dir: string;
}

interface NpmManifest extends Component {
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

const COMPILED_IN = ['libboost-headers', 'nlohmann_json'];
const BUILD_TOOLS = /^(@biomejs\/|@types\/|esbuild$|typescript$)/;
/** SQLite's dedication to the public domain. */
const NEEDS_NO_TEXT = 'blessing';

const readJson = <T>(file: string): T => JSON.parse(fs.readFileSync(file, 'utf8'));
const filesIn = (folder: string, pattern: string): string[] =>
  fs
    .globSync(pattern, { cwd: folder })
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file).isFile());

function fromConda(toolchain: string, libraries: string[]): Component[] {
  const loaded = new Set(libraries.map((file) => path.relative(toolchain, fs.realpathSync(file))));
  return filesIn(toolchain, 'conda-meta/*.json')
    .map((file) => readJson<CondaRecord>(file))
    .filter(
      ({ name, files }) => COMPILED_IN.includes(name) || files.some((file) => loaded.has(file)),
    )
    .map((record) => {
      const installed = record.files.filter((file) => file.startsWith('share/licenses/'));
      const cached = filesIn(record.extracted_package_dir, 'info/licenses/**');
      return {
        ...record,
        texts: [...installed.map((file) => path.join(toolchain, file)), ...cached],
      };
    });
}

function fromNpm(root: string): Component[] {
  const own = readJson<NpmManifest>(`${root}/package.json`);
  const direct = Object.keys({ ...own.dependencies, ...own.devDependencies });
  const locate = (name: string, user: string) =>
    [user, root].map((folder) => `${folder}/node_modules/${name}`).find(fs.existsSync) ?? name;
  const folders = new Set(
    direct.filter((name) => !BUILD_TOOLS.test(name)).map((name) => locate(name, root)),
  );
  // The set grows while it is walked.
  return Array.from(folders, (folder) => {
    const found = readJson<NpmManifest>(`${folder}/package.json`);
    for (const name of Object.keys(found.dependencies ?? {})) folders.add(locate(name, folder));
    return { ...found, texts: filesIn(folder, '{LICEN[CS]E,licen[cs]e,COPYING,NOTICE}*') };
  });
}

/** The texts by file name, with an INDEX. */
export function gatherLicences(
  root: string,
  toolchain: string,
  libraries: string[],
): Map<string, string> {
  const files = new Map<string, string>();
  const index: string[] = [];
  for (const { name, version, license, texts } of [
    ...fromConda(toolchain, libraries),
    ...fromNpm(root),
  ]) {
    if (texts.length === 0 && license !== NEEDS_NO_TEXT) {
      throw new Error(
        `No licence text was found for ${name}. If conda's package cache was cleaned, delete ${toolchain} and run make again.`,
      );
    }
    index.push(`${name} ${version}: ${license}\n`);
    for (const file of texts)
      files.set(`${name}/${path.basename(file)}`, fs.readFileSync(file, 'utf8'));
  }
  return files.set('INDEX', index.sort().join(''));
}

import { join } from '#path/index';
import { encodeName, type Name, type Options, type Path, pathText } from './arguments';
import { KINDS, type Kinds } from './stats';

const TYPE = Symbol('type');

/** A folder, relative to the one that was listed, with its names and their types. */
export type Listing = [folder: Name, names: Name[], types: string];

export interface Dirent extends Kinds {}
export class Dirent {
  declare name: Name;
  declare parentPath: Path;
  declare [TYPE]: number;

  constructor(name: Name, type: number, parentPath: Path) {
    this.name = name;
    this.parentPath = parentPath;
    this[TYPE] = type;
  }
}

for (const [question, , type] of KINDS) {
  Object.defineProperty(Dirent.prototype, question, {
    writable: true,
    configurable: true,
    value(this: Dirent) {
      return this[TYPE] === type;
    },
  });
}

export function direntsOf(
  [folder, names, types]: Listing,
  root: Path,
  encoding: Options['encoding'],
): Dirent[] {
  const parent = folder === '' ? root : join(pathText(root), folder.toString());
  return names.map(
    (name, index) => new Dirent(encodeName(name, encoding), types.charCodeAt(index), parent),
  );
}

export function namesOf([folder, names]: Listing, encoding: Options['encoding']): Name[] {
  return names.map((name) => encodeName(folder === '' ? name : `${folder}/${name}`, encoding));
}

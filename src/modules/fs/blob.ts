// openAsBlob.
import { type Blob, blobOf, type RemotePart } from '#blob/index';
import { DOMException } from '#event_target/dom_exception';
import { checkObject, checkString } from '#internal/arguments';
import { resolve } from '#path/index';
import { type Options, type Path, toPath } from './arguments';
import { runSync } from './call';
import { stat } from './operations';
import promises from './promises';
import type { Stats } from './stats';

const LARGEST_READ = 2 ** 30;

/** A part of a file, which can be read only while the file is as it was. */
function partOf(path: Path, known: Stats, start: number, length: number): RemotePart {
  async function fill(target: Uint8Array): Promise<boolean> {
    const handle = await promises.open(path);
    try {
      for (let at = 0; at < length; ) {
        const { bytesRead } = await handle.read(
          target,
          at,
          Math.min(length - at, LARGEST_READ),
          start + at,
        );
        if (bytesRead === 0) return false;
        at += bytesRead;
      }
      const now = await handle.stat();
      return now?.size === known.size && now.mtimeMs === known.mtimeMs;
    } finally {
      await handle.close();
    }
  }
  return {
    length,
    subarray: (from, to) => partOf(path, known, start + from, to - from),
    async readInto(target) {
      if (!(await fill(target).catch(() => false)))
        throw new DOMException('The blob could not be read', 'NotReadableError');
    },
  };
}

export function openAsBlob(path: unknown, options: unknown = {}): Blob {
  checkObject(options, 'options');
  const type = (options as Options).type || '';
  checkString(type, 'options.type');
  const place = toPath(path);
  const known = runSync(stat(place)) as Stats;
  return blobOf({
    parts: [partOf(typeof place === 'string' ? resolve(place) : place, known, 0, known.size)],
    type,
  });
}

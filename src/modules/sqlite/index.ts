import type { DatabaseHandle } from '#binding/sqlite';
import * as constants from '#binding/sqlite_constants';
import { rangeError } from '#internal/errors';
import { databasePath, expect, optionsIn } from './arguments';
import { DatabaseSync, handleOf, Session } from './database';
import { StatementSync } from './statement';

type Backup = ReturnType<DatabaseHandle['backUp']>;

async function copyPages(
  open: () => Backup,
  rate: number,
  progress?: AnyFunction,
): Promise<number> {
  const copy = open();
  try {
    for (;;) {
      const [totalPages, remainingPages] = await new Promise<[number, number]>((resolve, reject) =>
        copy.step(rate, (error, pages) => (error ? reject(error) : resolve(pages as never))),
      );
      if (remainingPages === 0) return totalPages;
      progress?.({ totalPages, remainingPages });
    }
  } finally {
    copy.close();
  }
}

function backup(sourceDb: unknown, path: unknown, options: unknown = undefined): Promise<number> {
  const handle = handleOf(expect('an object', sourceDb, 'sourceDb') as never);
  const destination = databasePath(path);
  const option = optionsIn(options);
  const rate = option('an integer', 'rate') ?? 100;
  if (rate < 1)
    throw rangeError('ERR_OUT_OF_RANGE', 'The "options.rate" argument must be a positive integer.');
  const [source, target] = ['source', 'target'].map((name) => option('a string', name) ?? 'main');
  return copyPages(
    () => handle.backUp(source, destination, target),
    rate,
    option('a function', 'progress'),
  );
}

export default { DatabaseSync, StatementSync, Session, constants: { ...constants }, backup };

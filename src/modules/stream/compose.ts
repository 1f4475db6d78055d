import { invalidArgValue, missingArgs } from '#internal/errors';
import { bridge } from './bridge';
import { Duplex } from './duplex';
import { duplexFrom } from './duplex_from';
import {
  type AnyStream,
  isNodeStream,
  isReadable,
  isWebStream,
  isWebTransform,
  isWritable,
} from './kinds';
import { runPipeline } from './pipeline';

export function compose(...given: unknown[]): Duplex {
  if (given.length === 0) throw missingArgs('streams');
  if (given.length === 1) return Duplex.from(given[0]);
  const lastIndex = given.length - 1;
  const stages = given.map((stage, index) => {
    const name = `streams[${index}]`;
    const isOuter = index === 0 || index === lastIndex;
    let stream = stage;
    if (isWebTransform(stage)) stream = Duplex.fromWeb(stage, { objectMode: true });
    else if (isWebStream(stage) || (isOuter && typeof stage === 'function')) {
      stream = duplexFrom(stage, name);
    }
    if (!isNodeStream(stream)) return stream;
    if (index < lastIndex && !isReadable(stream))
      throw invalidArgValue(name, stage, 'must be readable');
    if (index > 0 && !isWritable(stream)) throw invalidArgValue(name, stage, 'must be writable');
    return stream;
  });
  const head = stages[0] as AnyStream;
  const tail = runPipeline(stages, (error) => settle(error)) as AnyStream;
  const { duplex, settle } = bridge(
    isWritable(head) ? head : undefined,
    isReadable(tail) ? tail : undefined,
    tail,
  );
  return duplex;
}

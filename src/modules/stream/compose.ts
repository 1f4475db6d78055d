import { invalidArgValue, missingArgs } from '#internal/errors';
import { bridge } from './bridge';
import { Duplex } from './duplex';
import {
  type AnyStream,
  isNodeStream,
  isReadable,
  isWebReadable,
  isWebStream,
  isWebWritable,
  isWritable,
} from './kinds';
import { runPipeline } from './pipeline';
import { Readable } from './readable';
import { Writable } from './writable';

/** A web stream passes its chunks on as they are. */
function carrying(web: unknown): unknown {
  const Class = isWebReadable(web) ? Readable : isWebWritable(web) ? Writable : Duplex;
  return Class.fromWeb(web, { objectMode: true });
}

export function compose(...given: unknown[]): Duplex {
  if (given.length === 0) throw missingArgs('streams');
  if (given.length === 1) return Duplex.from(given[0]);
  const lastIndex = given.length - 1;
  const stages = given.map((stage, index) => {
    const name = `streams[${index}]`;
    const isOuter = index === 0 || index === lastIndex;
    let stream = stage;
    if (isWebStream(stage)) stream = carrying(stage);
    else if (isOuter && typeof stage === 'function') stream = Duplex.from(stage);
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
    {
      writableObjectMode: !isWebStream(given[0]) && head.writableObjectMode,
      readableObjectMode: !isWebStream(given[lastIndex]) && tail.readableObjectMode,
    },
  );
  return duplex;
}

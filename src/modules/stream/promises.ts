import { whenFinished } from './finished';
import { isIterable, isNodeStream, isWebStream } from './kinds';
import { type PipelineOptions, runPipeline } from './pipeline';

export function pipeline(...stages: unknown[]): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const last = stages.at(-1);
    const isStage = isNodeStream(last) || isIterable(last) || isWebStream(last);
    const options = last && typeof last === 'object' && !isStage ? stages.pop() : undefined;
    const settle = (error: unknown, value: unknown) => (error ? reject(error) : resolve(value));
    runPipeline(stages, settle, options as PipelineOptions | undefined);
  });
}

export const finished: typeof whenFinished = (stream, options) => whenFinished(stream, options);

export default { finished, pipeline };

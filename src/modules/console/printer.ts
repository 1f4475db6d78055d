// The state of one console: where its text goes, and how values become text.
import { descriptorKind } from '#binding/tty';
import { isStreamInUse, offerDescriptor } from '#process/output';
import { formatPlain, loadInspector, printsPrimitivesPlainly, wantsColor } from '#util/format';

export interface OutputStream {
  isTTY?: boolean;
  write(text: string | Uint8Array, done?: (error?: Error | null) => void): unknown;
  once?(event: string, listener: () => void): unknown;
  removeListener?(event: string, listener: () => void): unknown;
  listenerCount?(event: string): number;
}
export type Channel = 1 | 2;

const TERMINALS = [false, descriptorKind(1) === 'TTY', descriptorKind(2) === 'TTY'];
const ignore = () => {};
const isStackOverflow = (error: unknown) =>
  error instanceof RangeError && error.message === 'Maximum call stack size exceeded';

export class Printer {
  /** By channel. One that is absent is the process's own, which need not exist yet. */
  readonly streams: Array<OutputStream | undefined> = [];
  readonly counts = new Map<string, number>();
  readonly timers = new Map<string, number>();
  ignoresErrors = true;
  colorMode: boolean | 'auto' = 'auto';
  inspectOptions: Array<{ colors?: boolean } | undefined> = [];
  indentStep = 2;
  indent = '';

  stream(channel: Channel): OutputStream {
    return (
      this.streams[channel] ?? ((channel === 1 ? process.stdout : process.stderr) as OutputStream)
    );
  }

  #openStream(channel: Channel): OutputStream | undefined {
    return isStreamInUse(channel) ? this.stream(channel) : this.streams[channel];
  }

  #usesColor(channel: Channel): boolean {
    if (this.colorMode !== 'auto') return this.colorMode;
    return wantsColor(
      this.#openStream(channel) ?? (TERMINALS[channel] ? this.stream(channel) : undefined),
    );
  }

  optionsFor(channel: Channel): { colors?: boolean } {
    const given = this.inspectOptions[channel];
    return given?.colors === undefined && this.#usesColor(channel)
      ? { ...given, colors: true }
      : (given ?? NO_OPTIONS);
  }

  format(channel: Channel, values: unknown[]): string {
    const text = formatPlain(values, false);
    if (text !== undefined) return text;
    const options = this.optionsFor(channel);
    const plain =
      options === NO_OPTIONS && printsPrimitivesPlainly() ? formatPlain(values, true) : undefined;
    return plain ?? loadInspector().formatWithOptions(options, ...values);
  }

  print(channel: Channel, text: string): void {
    const { indent } = this;
    const line = indent === '' ? `${text}\n` : `${indent}${text.replaceAll('\n', `\n${indent}`)}\n`;
    const stream = this.#openStream(channel);
    if (stream === undefined) {
      const rest = offerDescriptor(channel, line);
      if (rest !== undefined) writeQuietly(this.stream(channel), rest);
    } else if (this.ignoresErrors) writeQuietly(stream, line);
    else stream.write(line);
  }
}

const NO_OPTIONS = {};

function writeQuietly(stream: OutputStream, line: string | Uint8Array): void {
  const absorbError = () => {
    if (stream.listenerCount?.('error') === 0) stream.once?.('error', ignore);
  };
  try {
    absorbError();
    // The callback runs just before the stream emits the error.
    stream.write(line, (error) => error && absorbError());
  } catch (error) {
    if (isStackOverflow(error)) throw error;
  } finally {
    stream.removeListener?.('error', ignore);
  }
}

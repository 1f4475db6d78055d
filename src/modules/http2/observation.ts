// What diagnostics channels and performance observers are told.
import { channel } from '#diagnostics_channel/index';
import { now, publishEntry } from '#perf_hooks/entries';

const channelsOf = (side: string) => ({
  created: channel(`http2.${side}.stream.created`),
  start: channel(`http2.${side}.stream.start`),
  error: channel(`http2.${side}.stream.error`),
  finish: channel(`http2.${side}.stream.finish`),
  close: channel(`http2.${side}.stream.close`),
});

export const serverChannels = channelsOf('server');
export const clientChannels = channelsOf('client');
export const bodyChunkSent = channel('http2.client.stream.bodyChunkSent');
export const bodySent = channel('http2.client.stream.bodySent');

/** Kept for a stream only if somebody was observing when it began. */
export class StreamTimes {
  startTime = now();
  bytesRead = 0;
  bytesWritten = 0;
  timeToFirstByte = 0;
  timeToFirstByteSent = 0;
  timeToFirstHeader = 0;

  noteHeaders(): void {
    this.timeToFirstHeader ||= now() - this.startTime;
  }

  noteRead(size: number): void {
    this.bytesRead += size;
    this.timeToFirstByte ||= now() - this.startTime;
  }

  noteWritten(size: number): void {
    this.bytesWritten += size;
    this.timeToFirstByteSent ||= now() - this.startTime;
  }

  publish(id: number): void {
    const { startTime, ...detail } = this;
    publishEntry('http2', 'Http2Stream', startTime, { id, ...detail });
  }
}

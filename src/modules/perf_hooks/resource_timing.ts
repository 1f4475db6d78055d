// The entries that `fetch` makes.
import { exposeInterface } from '#internal/web_interface';
import { invalidThis } from '#internal/errors';
import { MAKING, PerformanceEntry } from './entry';

/** The Fetch standard's "fetch timing info". */
export interface TimingInfo extends Record<string, unknown> {
  startTime: number;
  endTime: number;
  encodedBodySize: number;
  finalConnectionTimingInfo?: Record<string, unknown>;
}

// The standard's allowance for a response's headers.
const HEADER_BYTES = 300;

function fieldsOf(
  info: TimingInfo,
  initiatorType: string,
  cacheMode: string,
  responseStatus: unknown,
  deliveryType: string,
  body?: Record<string, unknown>,
) {
  const connection = info.finalConnectionTimingInfo;
  const uncachedSize = HEADER_BYTES + (cacheMode === 'validated' ? 0 : info.encodedBodySize);
  return {
    initiatorType,
    nextHopProtocol: connection?.ALPNNegotiatedProtocol,
    workerStart: info.finalServiceWorkerStartTime,
    redirectStart: info.redirectStartTime,
    redirectEnd: info.redirectEndTime,
    fetchStart: info.postRedirectStartTime,
    domainLookupStart: connection?.domainLookupStartTime,
    domainLookupEnd: connection?.domainLookupEndTime,
    connectStart: connection?.connectionStartTime,
    connectEnd: connection?.connectionEndTime,
    secureConnectionStart: connection?.secureConnectionStartTime,
    requestStart: info.finalNetworkRequestStartTime,
    finalResponseHeadersStart: info.finalNetworkResponseStartTime,
    firstInterimResponseStart: info.firstInterimNetworkResponseStartTime ?? 0,
    responseStart: info.firstInterimNetworkResponseStartTime || info.finalNetworkResponseStartTime,
    responseEnd: info.endTime,
    transferSize: cacheMode === 'local' ? 0 : uncachedSize,
    encodedBodySize: info.encodedBodySize,
    decodedBodySize: info.decodedBodySize,
    deliveryType,
    responseStatus,
    renderBlockingStatus: info.renderBlocking ? 'blocking' : 'non-blocking',
    contentType: body?.contentType ?? '',
    contentEncoding: body?.contentEncoding ?? '',
  };
}

const timings = new WeakMap<object, Record<string, unknown>>();

export class PerformanceResourceTiming extends PerformanceEntry {
  override toJSON(): object {
    return { ...super.toJSON(), ...timings.get(this) };
  }
}

for (const key of Object.keys(fieldsOf({} as TimingInfo, '', '', 0, ''))) {
  Object.defineProperty(PerformanceResourceTiming.prototype, key, {
    configurable: true,
    get() {
      const fields = timings.get(this);
      if (fields === undefined) throw invalidThis('PerformanceResourceTiming');
      return fields[key];
    },
  });
}
exposeInterface(PerformanceResourceTiming);

export function resourceEntry(
  info: TimingInfo,
  name: string,
  initiatorType: string,
  _global: unknown,
  cacheMode: string,
  body?: Record<string, unknown>,
  responseStatus?: unknown,
  deliveryType = '',
): PerformanceResourceTiming {
  const { startTime, endTime } = info;
  const entry = new PerformanceResourceTiming(MAKING, {
    name,
    entryType: 'resource',
    startTime,
    duration: endTime - startTime,
  });
  timings.set(entry, fieldsOf(info, initiatorType, cacheMode, responseStatus, deliveryType, body));
  return entry;
}

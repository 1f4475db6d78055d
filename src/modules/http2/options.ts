// The options of a session, as servers and `connect` take them.
import { checkArray, checkBoolean, checkObject, checkUint32 } from '#internal/arguments';
import { http2Error } from './errors';
import { MOST_CUSTOM_SETTINGS, type Settings } from './settings';

export interface SessionOptions {
  settings?: Settings;
  remoteCustomSettings?: unknown[];
  strictSingleValueFields?: boolean;
  maxOutstandingPings?: number;
  maxOutstandingSettings?: number;
  maxOriginSetSize?: number;
  unknownProtocolTimeout?: number;
  [other: string]: unknown;
}

/** A copy of an object that may be left out. */
export function copyOptional<T extends object>(given: unknown, name: string): T {
  if (given !== undefined) checkObject(given, name);
  return { ...given } as T;
}

export function readSessionOptions(given: unknown): SessionOptions {
  const options = copyOptional<SessionOptions>(given, 'options');
  const { remoteCustomSettings: custom, strictSingleValueFields: isStrict } = options;
  options.settings = copyOptional(options.settings, 'options.settings');
  if (custom !== undefined) {
    checkArray(custom, 'options.remoteCustomSettings');
    if (custom.length > MOST_CUSTOM_SETTINGS) throw http2Error('TOO_MANY_CUSTOM_SETTINGS');
  }
  if (isStrict !== undefined) checkBoolean(isStrict, 'options.strictSingleValueFields');
  return options;
}

export function readServerOptions(given: unknown): SessionOptions {
  const options = readSessionOptions(given);
  for (const name of [
    'maxSessionInvalidFrames',
    'maxSessionRejectedStreams',
    'unknownProtocolTimeout',
  ]) {
    if (options[name] !== undefined) checkUint32(options[name], `options.${name}`);
  }
  return options;
}

const NATIVE_NUMBERS = `maxDeflateDynamicTableSize maxSettings maxSessionMemory maxHeaderListPairs
  maxSendHeaderBlockLength maxReservedRemoteStreams peerMaxConcurrentStreams maxSessionInvalidFrames
  maxSessionRejectedStreams streamResetBurst streamResetRate paddingStrategy`.split(/\s+/);

/** As on Node, an option that is not a number is ignored, and a negative one wraps around. */
export function nativeOptions(options: SessionOptions): object {
  const native: Record<string, unknown> = {
    allowsOuterWhitespace: options.strictFieldWhitespaceValidation === false,
    remoteCustomSettings: (options.remoteCustomSettings ?? []).filter(
      (id) => typeof id === 'number' && id >= 0 && id <= 0xffff,
    ),
  };
  for (const name of NATIVE_NUMBERS) {
    const value = options[name];
    if (typeof value === 'number') native[name] = Math.min(value, 2 ** 32 - 1) >>> 0;
  }
  return native;
}

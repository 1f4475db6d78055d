// Between a script's settings objects and the pairs of a SETTINGS frame (RFC 9113, 6.5).
import { Buffer } from '#buffer/index';
import { checkObject } from '#internal/arguments';
import { codedError, invalidArgType } from '#internal/errors';
import { http2Error } from './errors';

export interface Settings {
  customSettings?: Record<string, number>;
  [name: string]: unknown;
}

export type SettingPairs = Array<[id: number, value: number]>;

export const MOST_CUSTOM_SETTINGS = 10;
const PAIR_SIZE = 6;
const LARGEST_ID = 0xffff;
const LARGEST = 2 ** 32 - 1;

/** One with no range is a boolean. Of two names for one setting, the later wins. */
const STANDARD: Array<{ id: number; name: string; range?: [number, number] }> = [
  { id: 1, name: 'headerTableSize', range: [0, LARGEST] },
  { id: 2, name: 'enablePush' },
  { id: 3, name: 'maxConcurrentStreams', range: [0, LARGEST] },
  { id: 4, name: 'initialWindowSize', range: [0, 2 ** 31 - 1] },
  { id: 5, name: 'maxFrameSize', range: [2 ** 14, 2 ** 24 - 1] },
  { id: 6, name: 'maxHeaderListSize', range: [0, LARGEST] },
  { id: 6, name: 'maxHeaderSize', range: [0, LARGEST] },
  { id: 8, name: 'enableConnectProtocol' },
];

const invalidSetting = (name: string, actual: unknown, bounds?: object): Error =>
  codedError(
    bounds ? RangeError : TypeError,
    'ERR_HTTP2_INVALID_SETTING_VALUE',
    `Invalid value for setting "${name}": ${String(actual)}`,
    { actual, ...bounds },
  );

function inRange(name: string, value: unknown, min: number, max: number): number {
  if (typeof value !== 'number' || value < min || value > max)
    throw invalidSetting(name, value, { min, max });
  return value >>> 0;
}

function customPairs(custom: unknown): SettingPairs {
  if (custom === undefined) return [];
  if (typeof custom !== 'object' || custom === null || Array.isArray(custom))
    throw invalidArgType('customSettings', 'Number', custom);
  const entries = Object.entries(custom);
  if (entries.length > MOST_CUSTOM_SETTINGS) throw http2Error('TOO_MANY_CUSTOM_SETTINGS');
  return entries
    .filter(([, value]) => typeof value === 'number')
    .map(([key, value]) => {
      const id = inRange('customSettings:id', Number(key), 0, LARGEST_ID);
      if (id === 0) throw invalidSetting('Range Error', Number(key), { min: 0, max: LARGEST_ID });
      if (!value) throw invalidSetting('Range Error', value, { min: 0, max: LARGEST });
      return [id, inRange('customSettings:value', value, 0, LARGEST)];
    });
}

/** Throws if any of them is invalid. */
export function toPairs(settings: unknown = {}): SettingPairs {
  checkObject(settings, 'settings');
  const given = settings as Settings;
  const custom = customPairs(given.customSettings);
  const values = new Map<number, number>();
  for (const { id, name, range } of STANDARD) {
    const value = given[name];
    if (value === undefined) continue;
    if (!range && typeof value !== 'boolean') throw invalidSetting(name, value);
    const number = range ? inRange(name, value, ...range) : Number(value);
    if ((values.get(id) ?? number) !== number)
      process.emitWarning('settings.maxHeaderSize overwrite settings.maxHeaderListSize');
    values.set(id, number);
  }
  return [...values, ...custom];
}

export function fromPairs(pairs: SettingPairs): Settings {
  const settings: Settings = {};
  for (const [id, value] of pairs) {
    const known = STANDARD.filter((setting) => setting.id === id);
    for (const { name, range } of known) settings[name] = range ? value : value !== 0;
    if (known.length > 0) continue;
    settings.customSettings ??= {};
    settings.customSettings[id] = value;
  }
  return settings;
}

export const getDefaultSettings = (): Settings => ({
  __proto__: null,
  headerTableSize: 4096,
  enablePush: true,
  initialWindowSize: 65535,
  maxFrameSize: 16384,
  maxConcurrentStreams: LARGEST,
  maxHeaderSize: 65535,
  maxHeaderListSize: 65535,
  enableConnectProtocol: false,
});

export function getPackedSettings(settings?: unknown): Buffer {
  const pairs = toPairs(settings);
  const packed = Buffer.alloc(PAIR_SIZE * pairs.length);
  const view = new DataView(packed.buffer, packed.byteOffset);
  for (const [index, [id, value]] of pairs.entries()) {
    view.setUint16(PAIR_SIZE * index, id);
    view.setUint32(PAIR_SIZE * index + 2, value);
  }
  return packed;
}

/** Each element of a wider typed array counts as one byte. */
export function getUnpackedSettings(
  packed: unknown,
  options: { validate?: boolean } | null = {},
): Settings {
  if (!ArrayBuffer.isView(packed) || packed instanceof DataView)
    throw invalidArgType('buf', ['Buffer', 'TypedArray'], packed);
  const view = new DataView(Uint8Array.from(packed as Uint8Array, Number).buffer);
  if (view.byteLength % PAIR_SIZE !== 0) throw http2Error('INVALID_PACKED_SETTINGS_LENGTH');
  const pairs: SettingPairs = [];
  for (let at = 0; at < view.byteLength; at += PAIR_SIZE)
    pairs.push([view.getUint16(at), view.getUint32(at + 2)]);
  const settings = fromPairs(pairs);
  if (options?.validate) toPairs({ ...settings, customSettings: undefined });
  return settings;
}

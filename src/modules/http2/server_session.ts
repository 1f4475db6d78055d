import { hasInvalidChar, invalidChar } from '#http/header_checks';
import { checkString } from '#internal/arguments';
import { invalidArgType, outOfRange } from '#internal/errors';
import { URL } from '#url/url';
import { kConnection, type SessionSocket } from './connection';
import { http2Error } from './errors';
import { readServerOptions, type SessionOptions } from './options';
import { Http2Session } from './session';

/** What a frame of the smallest size that a peer must take has room for. */
const LONGEST_ANNOUNCEMENT = 16382;

function originOf(given: unknown): unknown {
  if (typeof given === 'string') return new URL(given).origin;
  return typeof given === 'object' && given !== null ? (given as URL).origin : given;
}

export class ServerHttp2Session extends Http2Session {
  #server: object | undefined;

  constructor(options: SessionOptions, socket: SessionSocket, server?: object) {
    super(true, options, socket);
    this.#server = server;
    if (Array.isArray(options.origins) && socket.encrypted) this.origin(...options.origins);
  }

  get server(): object | undefined {
    return this.#server;
  }

  altsvc(alt: unknown, originOrStream: unknown): void {
    if (this.destroyed) throw http2Error('INVALID_SESSION');
    const isStream = typeof originOrStream === 'number';
    const id = isStream ? originOrStream : 0;
    if (isStream && (id >>> 0 !== id || id === 0))
      throw outOfRange('originOrStream', `> 0 && < ${2 ** 32}`, id);
    const origin = isStream ? '' : originOf(originOrStream);
    if (typeof origin !== 'string' && originOrStream !== undefined)
      throw invalidArgType('originOrStream', ['string', 'number', 'URL', 'object'], originOrStream);
    if (!isStream && (origin === 'null' || origin === ''))
      throw http2Error('ALTSVC_INVALID_ORIGIN');
    checkString(alt, 'alt');
    if (hasInvalidChar(alt)) throw invalidChar('alt');
    if (typeof origin !== 'string') throw http2Error('ALTSVC_INVALID_ORIGIN');
    if (alt.length + origin.length > LONGEST_ANNOUNCEMENT) throw http2Error('ALTSVC_LENGTH');
    this[kConnection].whenOpen((handle) => handle.announceAltSvc(id | 0, origin, alt));
  }

  origin(...given: unknown[]): void {
    if (this.destroyed) throw http2Error('INVALID_SESSION');
    const origins = given.map((item) => {
      const origin = originOf(item);
      checkString(origin, 'origin');
      if (origin === 'null') throw http2Error('INVALID_ORIGIN');
      return origin;
    });
    if (origins.join('..').length > LONGEST_ANNOUNCEMENT) throw http2Error('ORIGIN_LENGTH');
    if (origins.length > 0) this[kConnection].whenOpen((handle) => handle.announceOrigins(origins));
  }
}

export const performServerHandshake = (socket: SessionSocket, options: unknown = {}) =>
  new ServerHttp2Session(readServerOptions(options), socket);

// What scripts get in place of a session's socket, whose bytes are not theirs to touch.
import type { Connection } from './connection';
import { http2Error } from './errors';
import { kExchange } from './exchange';
import type { Http2Stream } from './stream';

const names = (list: string): Set<PropertyKey> => new Set(list.split(' '));

/** `holderOf` finds the object to which a property belongs, or throws if it is out of bounds. */
function viewOf(
  target: object,
  holderOf: (key: PropertyKey) => object,
  extra: ProxyHandler<object>,
): object {
  return new Proxy(target, {
    get(_, key) {
      const holder = holderOf(key);
      const value = Reflect.get(holder, key);
      return typeof value === 'function' && key !== 'constructor' ? value.bind(holder) : value;
    },
    set: (_, key, value) => Reflect.set(holderOf(key), key, value),
    ...extra,
  });
}

const OF_SESSION = names('setTimeout ref unref destroy');
const CLOSED_TO_SESSIONS = names(
  'emit end pause read resume write setEncoding setKeepAlive setNoDelay',
);

export function sessionSocketView(connection: Connection): object {
  const socket = () => {
    if (connection.socket === undefined) throw http2Error('SOCKET_UNBOUND');
    return connection.socket;
  };
  const holderOf = (key: PropertyKey) => {
    if (CLOSED_TO_SESSIONS.has(key)) throw http2Error('NO_SOCKET_MANIPULATION');
    return OF_SESSION.has(key) ? connection.session : socket();
  };
  return viewOf(connection.session, holderOf, {
    getPrototypeOf: () => Reflect.getPrototypeOf(socket()),
  });
}

const OF_STREAM = names('on once end emit destroy readable writable destroyed');
const CLOSED_TO_STREAMS = names('write read pause resume');
const views = new WeakMap<Http2Stream, object>();

/** The `socket` of a request and its response: part stream, part session and part socket. */
export function streamSocketView(stream: Http2Stream): object {
  const made = views.get(stream);
  if (made) return made;
  const socket = (): object => (stream.session && stream[kExchange].connection.socket) ?? stream;
  const holderOf = (key: PropertyKey) => {
    if (CLOSED_TO_STREAMS.has(key)) throw http2Error('NO_SOCKET_MANIPULATION');
    if (key === 'setTimeout') return stream.session ?? stream;
    return OF_STREAM.has(key) ? stream : socket();
  };
  const view = viewOf(stream, holderOf, {
    has: (_, key) => key in stream || key in socket(),
    getPrototypeOf: () => Reflect.getPrototypeOf(socket()),
  });
  views.set(stream, view);
  return view;
}

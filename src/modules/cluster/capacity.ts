// A worker's server that has `maxConnections` leaves further connections to the other workers,
// unless `dropMaxConnection` is set.
import type { ListenerHandle } from '#net/handle';
import type { Server } from '#net/server';

function afterEachChange(target: object, key: string, action: () => void): void {
  let value = Reflect.get(target, key);
  Object.defineProperty(target, key, {
    configurable: true,
    enumerable: Object.prototype.propertyIsEnumerable.call(target, key),
    get: () => value,
    set(given) {
      value = given;
      action();
    },
  });
}

export function restWhileFull(server: Server, handle: ListenerHandle): void {
  let isAccepting = true;
  let isCounting = false;
  function update(): void {
    const { maxConnections, _connections } = server;
    if (maxConnections != null && !isCounting) {
      isCounting = true;
      afterEachChange(server, '_connections', update);
    }
    const isFull = maxConnections != null && _connections >= maxConnections;
    const accepts = !isFull || Boolean(Reflect.get(server, 'dropMaxConnection'));
    if (accepts !== isAccepting) handle.setAccepting(accepts);
    isAccepting = accepts;
  }
  afterEachChange(server, 'maxConnections', update);
  afterEachChange(server, 'dropMaxConnection', update);
  update();
}

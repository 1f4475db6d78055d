// What `dns` and `dns/promises` have alike. c-ares is loaded by the first query.
import { defineLazy } from '#internal/lazy';
import { getDefaultResultOrder, setDefaultResultOrder } from './lookup';

const ERROR_NAMES = `NODATA FORMERR SERVFAIL NOTFOUND NOTIMP REFUSED BADQUERY BADNAME BADFAMILY
  BADRESP CONNREFUSED TIMEOUT EOF FILE NOMEM DESTRUCTION BADSTR BADFLAGS NONAME BADHINTS
  NOTINITIALIZED LOADIPHLPAPI ADDRGETNETWORKPARAMS CANCELLED`.split(/\s+/);

const RESOLVER_METHODS = `getServers resolve resolve4 resolve6 resolveAny resolveCaa resolveCname
  resolveMx resolveNaptr resolveNs resolvePtr resolveSoa resolveSrv resolveTlsa resolveTxt
  reverse`.split(/\s+/);

export function withSharedMembers<T extends object>(
  exports: T,
  form: 'Resolver' | 'PromiseResolver',
): T {
  const resolvers = () => require('#dns/resolver');
  const setServers = (servers: unknown) => resolvers().setServers(servers);
  Object.assign(exports, { getDefaultResultOrder, setDefaultResultOrder, setServers });
  defineLazy(exports, 'Resolver', () => resolvers()[form]);
  for (const name of ERROR_NAMES) Reflect.set(exports, name, name === 'EOF' ? name : `E${name}`);
  for (const name of RESOLVER_METHODS) {
    Object.assign(exports, {
      [name]: (...args: unknown[]) =>
        resolvers().callShared(resolvers()[form].prototype, name, args),
    });
  }
  return exports;
}

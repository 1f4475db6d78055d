import { ADDRCONFIG, ALL, V4MAPPED } from '#binding/lookup';
import { defineLazy } from '#internal/lazy';
import { kResultNames } from '#util/promisify';
import { lookup, lookupService } from './lookup';
import { withSharedMembers } from './members';

Object.defineProperty(lookup, kResultNames, { value: ['address', 'family'] });
Object.defineProperty(lookupService, kResultNames, { value: ['hostname', 'service'] });

const dns = withSharedMembers({ lookup, lookupService, ADDRCONFIG, ALL, V4MAPPED }, 'Resolver');
defineLazy(dns, 'promises', () => require('#dns/promises').default);
export default dns;

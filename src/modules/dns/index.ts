import { ADDRCONFIG, ALL, V4MAPPED } from '#binding/lookup';
import { getDefaultResultOrder, lookup, lookupService, setDefaultResultOrder } from './lookup';

const dns = {
  lookup,
  lookupService,
  getDefaultResultOrder,
  setDefaultResultOrder,
  ADDRCONFIG,
  ALL,
  V4MAPPED,
};
export default dns;

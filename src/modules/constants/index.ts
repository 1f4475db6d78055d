// node:constants: the tables of os, fs and crypto in one.
import { constants as crypto } from '#crypto/constants';
import { constants as fs } from '#fs/constants';
import { constants as os } from '#os/constants';

export default Object.freeze({
  ...os.dlopen,
  ...os.errno,
  ...os.priority,
  ...os.signals,
  ...fs,
  ...crypto,
});

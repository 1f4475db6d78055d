// node:constants: the tables of os, fs and crypto in one.
import crypto from '#crypto/index';
import { constants as fs } from '#fs/constants';
import { constants as os } from '#os/constants';

export default Object.freeze({
  ...os.dlopen,
  ...os.errno,
  ...os.priority,
  ...os.signals,
  ...fs,
  ...crypto.constants,
});

// The globals of Web Crypto.
import { illegalConstructor, invalidThis, missingArgs } from '#internal/errors';
import { getRandomValues, randomUUID } from './random';
import { CryptoKey, exposeInterface } from './web/crypto_key';
import { SubtleCrypto, subtle } from './web/subtle';

export { CryptoKey, SubtleCrypto };

function checkReceiver(receiver: unknown): void {
  if (receiver !== crypto) throw invalidThis('Crypto');
}

export class Crypto {
  constructor() {
    throw illegalConstructor();
  }

  get subtle(): SubtleCrypto {
    checkReceiver(this);
    return subtle;
  }

  getRandomValues(array: unknown): unknown {
    checkReceiver(this);
    if (arguments.length === 0) throw missingArgs('typedArray');
    return getRandomValues(array);
  }

  randomUUID(): string {
    checkReceiver(this);
    return randomUUID();
  }
}
exposeInterface(Crypto);

export const crypto: Crypto = Object.create(Crypto.prototype);

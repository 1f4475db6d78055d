import * as binding from '#binding/openssl';
import { option } from '#internal/options';

const defaultCoreCipherList =
  `TLS_AES_256_GCM_SHA384 TLS_CHACHA20_POLY1305_SHA256 TLS_AES_128_GCM_SHA256
  ECDHE-RSA-AES128-GCM-SHA256 ECDHE-ECDSA-AES128-GCM-SHA256 ECDHE-RSA-AES256-GCM-SHA384
  ECDHE-ECDSA-AES256-GCM-SHA384 DHE-RSA-AES128-GCM-SHA256 ECDHE-RSA-AES128-SHA256
  DHE-RSA-AES128-SHA256 ECDHE-RSA-AES256-SHA384 DHE-RSA-AES256-SHA384 ECDHE-RSA-AES256-SHA256
  DHE-RSA-AES256-SHA256 HIGH !aNULL !eNULL !EXPORT !DES !RC4 !MD5 !PSK !SRP !CAMELLIA`.replace(
    /\s+/g,
    ':',
  );

const numbers: Record<string, number> = Object.fromEntries(
  Object.entries(binding).filter(
    (entry): entry is [string, number] => typeof entry[1] === 'number',
  ),
);

export const constants = Object.assign(Object.create(null) as object, numbers, {
  defaultCoreCipherList,
  defaultCipherList: option('--tls-cipher-list') ?? defaultCoreCipherList,
});

export { fipsMode, setFipsMode } from '#binding/openssl';

export function secureHeapUsed(): object {
  const total = Number(option('--secure-heap') ?? 0);
  const used = binding.secureHeapInUse();
  return { total, used, utilization: used / total, min: Number(option('--secure-heap-min') ?? 2) };
}

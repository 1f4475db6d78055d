// What `process` says about the build, for packages that test for features.
import { environmentFlags } from '#binding/system';
import { flag } from '#internal/options';

export const config = Object.freeze({
  target_defaults: Object.freeze({ default_configuration: 'Release' }),
  variables: Object.freeze({
    asan: 0,
    host_arch: 'x64',
    icu_small: false,
    napi_build_version: '10',
    node_module_version: 147,
    node_shared: false,
    node_shared_openssl: true,
    node_use_amaro: true,
    node_use_openssl: true,
    openssl_is_fips: false,
    target_arch: 'x64',
    v8_enable_i18n_support: 1,
    v8_enable_inspector: 0,
    v8_enable_temporal_support: 0,
  }),
});

export const features = {
  inspector: false,
  debug: false,
  uv: true,
  ipv6: true,
  tls_alpn: true,
  tls_sni: true,
  tls_ocsp: true,
  tls: true,
  openssl_is_boringssl: false,
  cached_builtins: true,
  require_module: !flag('--no-experimental-require-module'),
  dtls: false,
  quic: false,
  typescript: flag('--no-strip-types') ? false : 'strip',
};

const V8_FLAGS = [
  '--max-old-space-size',
  '--max-semi-space-size',
  '--stack-trace-limit',
  '--expose-gc',
  '--disallow-code-generation-from-strings',
  '--interpreted-frames-native-stack',
  '--jitless',
  '--perf-basic-prof',
  '--perf-basic-prof-only-functions',
  '--perf-prof',
];
const allowed = new Set([...environmentFlags(), ...V8_FLAGS]);

/** Cannot be changed, even with Set's own methods, and recognises a flag however it is spelled. */
class NodeEnvironmentFlagsSet extends Set<string> {
  override has(given: unknown): boolean {
    if (typeof given !== 'string') return false;
    const name = given.replaceAll('_', '-');
    if (name.startsWith('-')) return allowed.has(name.replace(/=.*/, ''));
    return allowed.has(`-${name}`) || allowed.has(`--${name}`);
  }

  override get size(): number {
    return allowed.size;
  }

  override forEach(visit: AnyFunction, receiver?: unknown): void {
    for (const name of allowed) visit.call(receiver, name, name, this);
  }

  override add(): this {
    return this;
  }

  override delete(): boolean {
    return false;
  }

  override clear(): void {}
}

for (const key of ['keys', 'values', 'entries', Symbol.iterator] as const)
  Object.defineProperty(NodeEnvironmentFlagsSet.prototype, key, { value: () => allowed[key]() });
Object.freeze(NodeEnvironmentFlagsSet.prototype);

export const allowedNodeEnvironmentFlags: Set<string> = Object.freeze(
  new NodeEnvironmentFlagsSet(),
);

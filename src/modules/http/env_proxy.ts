import { flag } from '#internal/options';

/** Whether the global agents and `fetch` go through the proxy that the environment names. */
export const usesEnvProxy = (): boolean =>
  flag('--use-env-proxy') || process.env.NODE_USE_ENV_PROXY === '1';

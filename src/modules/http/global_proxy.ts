import { EnvHttpProxyAgent, getGlobalDispatcher, setGlobalDispatcher } from 'undici/index-fetch.js';
import https from '#https/index';
import { checkObject } from '#internal/arguments';
import { URL } from '#url/index';
import { Agent, agents, globalAgentOptions } from './agent';
import { invalidProxy, type ProxyEnv } from './proxy';

/** Returns a function that puts back the agents and the dispatcher that were replaced. */
export function setGlobalProxyFromEnv(env: ProxyEnv = process.env): () => void {
  checkObject(env, 'proxyEnv');
  const httpProxy = env.http_proxy || env.HTTP_PROXY;
  const httpsProxy = env.https_proxy || env.HTTPS_PROXY;
  if (!httpProxy && !httpsProxy) return () => {};
  if (httpProxy && !URL.canParse(httpProxy)) throw invalidProxy('http_proxy');
  if (httpsProxy && !URL.canParse(httpsProxy)) throw invalidProxy('https_proxy');
  const install = (plain: Agent, secure: unknown, dispatcher: unknown) => {
    agents.globalAgent = plain;
    Reflect.set(https, 'globalAgent', secure);
    setGlobalDispatcher(dispatcher);
  };
  const old = [
    agents.globalAgent,
    Reflect.get(https, 'globalAgent'),
    getGlobalDispatcher(),
  ] as const;
  const options = globalAgentOptions(env);
  install(
    new Agent(options),
    new (require('#https/agent').Agent)(options),
    new EnvHttpProxyAgent({ httpProxy, httpsProxy, noProxy: env.no_proxy || env.NO_PROXY }),
  );
  return () => install(...old);
}

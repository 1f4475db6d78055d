// fetch, WebSocket and EventSource, from undici.
import { EnvHttpProxyAgent, setGlobalDispatcher } from 'undici/index-fetch.js';
import { usesEnvProxy } from '#http/env_proxy';

if (usesEnvProxy()) setGlobalDispatcher(new EnvHttpProxyAgent());

export {
  CloseEvent,
  ErrorEvent,
  EventSource,
  FormData,
  fetch,
  Headers,
  Request,
  Response,
  WebSocket,
} from 'undici/index-fetch.js';

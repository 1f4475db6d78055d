// fetch, WebSocket and EventSource, from undici.
import {
  EnvHttpProxyAgent,
  FormData,
  Headers,
  Request,
  Response,
  setGlobalDispatcher,
} from 'undici/index-fetch.js';
import { usesEnvProxy } from '#http/env_proxy';
import { markInstancesUncloneable } from '#internal/cloning';

if (usesEnvProxy()) setGlobalDispatcher(new EnvHttpProxyAgent());
for (const type of [FormData, Headers, Request, Response]) markInstancesUncloneable(type);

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

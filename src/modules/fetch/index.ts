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
import { markAsUncloneable } from '#internal/cloning';

if (usesEnvProxy()) setGlobalDispatcher(new EnvHttpProxyAgent());
// undici marks each instance, which costs nothing once it inherits the mark.
for (const { prototype } of [FormData, Headers, Request, Response]) markAsUncloneable(prototype);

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

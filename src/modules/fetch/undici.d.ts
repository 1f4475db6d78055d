declare module 'undici/index-fetch.js' {
  type Class = new (...args: unknown[]) => object;
  export const fetch: (input: unknown, options?: unknown) => Promise<unknown>;
  export const EventSource: Class;
  export const FormData: Class;
  export const Headers: Class;
  export const Request: Class;
  export const Response: Class;
  export const WebSocket: Class;
  export const CloseEvent: Class;
  export const ErrorEvent: Class;
  export const EnvHttpProxyAgent: Class;
  export function getGlobalDispatcher(): unknown;
  export function setGlobalDispatcher(dispatcher: unknown): void;
}

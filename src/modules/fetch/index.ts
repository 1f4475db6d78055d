// fetch and WebSocket, from undici.
export {
  CloseEvent,
  ErrorEvent,
  FormData,
  fetch,
  Headers,
  Request,
  Response,
  WebSocket,
} from 'undici/index-fetch.js';

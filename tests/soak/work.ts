// What the service computes, and the clients check.
import { createHash } from 'node:crypto';

export const digest = (bytes: Uint8Array): string =>
  createHash('sha256').update(bytes).digest('hex');
export default digest;

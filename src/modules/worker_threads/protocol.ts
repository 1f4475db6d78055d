// What a worker and its parent say to each other, apart from the program's own messages.
import type { MessagePort } from './port';

export type Output = 'stdout' | 'stderr';

export type Entry =
  | { kind: 'file'; path: string }
  | { kind: 'url'; href: string }
  | { kind: 'code'; source: string }
  | { kind: 'unit'; id: keyof Units };

export interface Greeting {
  entry: Entry;
  argv: string[];
  workerData: unknown;
  threadId: number;
  threadName: string;
  resourceLimits: object;
  environmentData: Map<unknown, unknown>;
  hasStdin: boolean;
  closesDescriptors: boolean;
  parentHasChannel: boolean;
  parentPort: MessagePort;
  control: MessagePort;
}

/** A `data` of null ends the stream. */
export type Control =
  | { type: 'data'; stream: Output | 'stdin'; data: Uint8Array | null }
  | { type: 'wanted'; stream: Output | 'stdin' };

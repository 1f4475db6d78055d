// What doctor/report.cc writes into the page.
export interface Place {
  culprit: string | null;
  frame: { function: string; line: number } | null;
  source: Array<[number, string]>;
}

export interface Finding extends Place {
  verdict: string;
  summary: string;
  advice: string;
  remedy: string;
}

export interface Stall extends Place {
  kind: string;
  call: string;
  request: string;
  count: number;
  totalMs: number;
  longestMs: number;
}

export interface Flame {
  name: string;
  value: number;
  own: boolean;
  children: Flame[];
}

export interface Report extends Finding {
  subject: string;
  evidence: {
    seconds: number;
    processes: number;
    lagP99Ms: number;
    lagGrade: string;
    utilization: number;
    requests: number;
    meanLatencyMs: number;
    gcShare: number;
    phaseSeconds: Record<string, number>;
    queues: Array<{ name: string; jobs: number; meanWaitMs: number }>;
  };
  findings: Finding[];
  stalls: Stall[];
  timelines: Record<
    'seconds' | 'lag' | 'utilization' | 'requests' | 'gc' | 'heap' | 'rss',
    number[]
  >;
  flame: Flame;
  workerFlame: Flame;
}

/** A string child becomes a text node, so nothing from the recorded program is read as HTML. */
export function element(
  tag: string,
  className: string,
  ...children: Array<Node | string | false | null>
): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter((child) => child !== false && child !== null));
  return made;
}

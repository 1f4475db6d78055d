import flameStyle from '../../../node_modules/d3-flame-graph/dist/d3-flamegraph.css';
import plotStyle from 'uplot/dist/uPlot.min.css';
import { drawFlame, drawTimelines } from './charts';
import { element, type Finding, type Flame, type Place, type Report, type Stall } from './report';
import style from './style.css';

const report: Report = JSON.parse(document.getElementById('report')?.textContent ?? '');
const whole = (value: number): string => Math.round(value).toLocaleString('en');

function place({ culprit, frame, source }: Place): HTMLElement | null {
  if (culprit === null) return null;
  const lines = source.map(([number, text]) =>
    element(
      'span',
      number === frame?.line ? 'line guilty' : 'line',
      element('i', '', `${number}`),
      text,
    ),
  );
  const name = frame?.function ? ` in ${frame.function}` : '';
  return element(
    'div',
    'place',
    element('p', 'site', culprit, name),
    lines.length > 0 && element('pre', '', ...lines),
  );
}

function finding(found: Finding, heading: string): HTMLElement {
  return element(
    'section',
    `finding ${found.verdict}`,
    element(heading, 'verdict', found.verdict),
    element('p', 'summary', found.summary),
    place(found),
    element('p', '', found.advice),
    found.remedy !== '' && element('pre', 'remedy', found.remedy),
  );
}

function figures({ evidence }: Report): HTMLElement {
  const figure = (value: string, label: string) =>
    element('div', '', element('b', '', value), label);
  return element(
    'div',
    'figures',
    figure(`${whole(evidence.lagP99Ms)} ms`, `lag at p99: ${evidence.lagGrade}`),
    figure(`${whole(100 * evidence.utilization)}%`, 'loop busy'),
    figure(whole(evidence.requests), 'requests'),
    figure(`${whole(evidence.meanLatencyMs)} ms`, 'mean answer'),
    figure(`${whole(100 * evidence.gcShare)}%`, 'garbage collection'),
  );
}

function breakdown({ evidence }: Report): HTMLElement {
  const phases = Object.entries(evidence.phaseSeconds).map(
    ([name, time]) => `${name} ${time.toFixed(2)} s`,
  );
  const queues = evidence.queues
    .filter(({ jobs }) => jobs > 0)
    .map(
      ({ name, jobs, meanWaitMs }) =>
        `${name} ${whole(jobs)} jobs, ${meanWaitMs.toFixed(1)} ms wait`,
    );
  return element(
    'p',
    'muted',
    `Phases: ${phases.join(', ')}. Pools: ${queues.join('; ') || 'no jobs'}.`,
  );
}

function stall(found: Stall): HTMLElement {
  const what = [found.kind, found.call, found.request].filter(Boolean).join(' · ');
  const times = `${whole(found.count)} ×, ${whole(found.totalMs)} ms in all, the longest ${whole(found.longestMs)} ms`;
  return element(
    'section',
    'stall',
    element('p', '', element('b', '', what), ` ${times}`),
    place(found),
  );
}

function addFlame(main: HTMLElement, title: string, flame: Flame): void {
  if (flame.children.length === 0) return;
  main.append(
    element('h2', '', title),
    element('p', 'muted', 'Width is time, and your own code is orange. Click to zoom.'),
  );
  drawFlame(main.appendChild(element('div', 'flame')), flame);
}

document.head.append(element('style', '', plotStyle, flameStyle, style));
const { seconds, processes } = report.evidence;
const timelines = element('div', 'timelines');
const main = element(
  'main',
  '',
  element(
    'p',
    'muted',
    `spindle doctor · ${report.subject} · ${seconds.toFixed(1)} s · ${processes} ${processes === 1 ? 'process' : 'processes'}`,
  ),
  finding(report, 'h1'),
  figures(report),
  report.findings.length > 0 && element('h2', '', 'Lesser findings'),
  ...report.findings.map((lesser) => finding(lesser, 'h3')),
  element('h2', '', 'Timelines'),
  timelines,
  breakdown(report),
  element('h2', '', 'Stalls'),
  report.stalls.length === 0 &&
    element('p', 'muted', 'No callback held the loop past the threshold.'),
  ...report.stalls.map(stall),
);
document.body.append(main);
drawTimelines(timelines, report.timelines);
addFlame(main, 'Where the main thread spent its time', report.flame);
addFlame(main, 'Where worker threads spent theirs', report.workerFlame);

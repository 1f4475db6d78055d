import flamegraph from 'd3-flame-graph';
import { select } from 'd3-selection';
import uPlot from 'uplot';
import { element, type Flame, type Report } from './report';

const colour = (name: string): string =>
  getComputedStyle(document.body).getPropertyValue(`--${name}`);
const percent = (shares: number[]): number[] => shares.map((share) => 100 * share);

export function drawTimelines(
  into: HTMLElement,
  { seconds, lag, utilization, requests, gc, heap, rss }: Report['timelines'],
): void {
  const charts: Array<[string, Record<string, number[]>]> = [
    ['Lag at p99 (ms)', { lag }],
    ['Share of time (%)', { 'loop busy': percent(utilization), 'garbage collection': percent(gc) }],
    ['Requests a second', { requests }],
    ['Memory (MiB)', { resident: rss, heap }],
  ];
  const boxes = charts.map(([title]) =>
    into.appendChild(element('figure', '', element('figcaption', '', title))),
  );
  const axis = {
    stroke: colour('muted'),
    grid: { stroke: colour('rule'), width: 1 },
    ticks: { show: false },
  };
  for (const [index, [, series]] of charts.entries()) {
    const options: uPlot.Options = {
      width: boxes[index].clientWidth,
      height: 170,
      cursor: { sync: { key: 'timelines' } },
      scales: { x: { time: false }, y: { range: (_, __, most) => [0, 1.05 * most || 1] } },
      axes: [axis, axis],
      series: [
        { label: 'second' },
        ...Object.keys(series).map((label, order) => ({
          label,
          width: 2,
          stroke: colour(`series-${order}`),
          points: { show: false },
        })),
      ],
    };
    new uPlot(options, [seconds, ...Object.values(series)], boxes[index]);
  }
}

export function drawFlame(into: HTMLElement, flame: Flame): void {
  const chart = flamegraph()
    .width(into.clientWidth)
    .cellHeight(20)
    .inverted(true)
    .transitionDuration(0)
    .minFrameSize(2)
    .setColorMapper((node: { data: object }) => colour((node.data as Flame).own ? 'own' : 'other'));
  select(into).datum(flame).call(chart);
}

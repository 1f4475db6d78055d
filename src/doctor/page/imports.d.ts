declare module '*.css' {
  const text: string;
  export default text;
}

declare module 'd3-selection' {
  export function select(element: Element): {
    datum(value: unknown): { call(chart: unknown): void };
  };
}

declare module 'd3-flame-graph' {
  interface Chart {
    width(pixels: number): Chart;
    cellHeight(pixels: number): Chart;
    inverted(downwards: boolean): Chart;
    transitionDuration(milliseconds: number): Chart;
    minFrameSize(pixels: number): Chart;
    setColorMapper(colourOf: (node: { data: object }) => string): Chart;
  }
  export default function flamegraph(): Chart;
}

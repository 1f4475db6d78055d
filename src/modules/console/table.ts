import { previewEntries } from '#binding/introspection';
import { getStringWidth } from '#util/inspect';
import { isMap, isMapIterator, isSet, isSetIterator } from '#util/types';

type Column = [heading: string, cells: string[]];
type Show = (value: unknown) => string;

function collectionColumns(data: object, show: Show): Column[] | undefined {
  let items: unknown[];
  let arePairs = isMap(data);
  if (isMapIterator(data) || isSetIterator(data)) {
    [items, arePairs] = previewEntries(data);
    arePairs &&= isMapIterator(data);
  } else if (isMap(data)) items = [...data].flat();
  else if (isSet(data)) items = [...data];
  else return undefined;

  const cells = items.map((item) => show(item));
  const values = arePairs ? cells.filter((_, at) => at % 2 === 1) : cells;
  const keys: Column[] = arePairs ? [['Key', cells.filter((_, at) => at % 2 === 0)]] : [];
  return [['(iteration index)', values.map((_, at) => show(at))], ...keys, ['Values', values]];
}

function propertyColumns(data: object, wanted: string[] | undefined, show: Show): Column[] {
  const byName: Record<string, string[]> = Object.create(null);
  const primitives: string[] = [];
  for (const [row, item] of Object.values(data).entries()) {
    const isPrimitive = Object(item) !== item;
    if (isPrimitive && wanted === undefined) primitives[row] = show(item);
    else {
      for (const name of wanted ?? Object.keys(item)) {
        byName[name] ??= [];
        if (!isPrimitive && Object.hasOwn(item, name)) byName[name][row] = show(item[name]);
      }
    }
  }
  const columns: Column[] = [['(index)', Object.keys(data)], ...Object.entries(byName)];
  return primitives.length > 0 ? [...columns, ['Values', primitives]] : columns;
}

export function renderTable(data: object, wanted: string[] | undefined, show: Show): string {
  const columns = collectionColumns(data, show) ?? propertyColumns(data, wanted, show);
  const widths = columns.map(([heading, cells]) =>
    cells.reduce((widest, cell) => Math.max(widest, getStringWidth(cell)), getStringWidth(heading)),
  );
  const rule = ([left, middle, right]: string) =>
    left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  const row = (cells: string[]) =>
    `│ ${cells.map((cell, at) => cell + ' '.repeat(widths[at] - getStringWidth(cell))).join(' │ ')} │`;
  return [
    rule('┌┬┐'),
    row(columns.map(([heading]) => heading)),
    rule('├┼┤'),
    ...columns[0][1].map((_, at) => row(columns.map(([, cells]) => cells[at] ?? ''))),
    rule('└┴┘'),
  ].join('\n');
}

import { editScript } from '#binding/diff';
import { checkString, checkStringArray } from '#internal/arguments';

/** 1 is only in the first sequence, -1 only in the second, and 0 in both. */
export type Edit = [operation: number, item: string];

/** Items count as equal when `keyOf` gives the same for both. */
export function editsBetween(
  first: string[],
  second: string[],
  keyOf = (item: string) => item,
): Edit[] {
  const ids = new Map<string, number>();
  const idOf = (item: string) => ids.getOrInsert(keyOf(item), ids.size);
  let inFirst = 0;
  let inSecond = 0;
  return editScript(first.map(idOf), second.map(idOf)).map((operation) => {
    if (operation < 0) return [operation, second[inSecond++]];
    const item = first[inFirst++];
    if (operation > 0) return [operation, item];
    const twin = second[inSecond++];
    return [operation, twin.length > item.length ? twin : item];
  });
}

function itemsOf(value: unknown, name: string): string[] {
  if (Array.isArray(value)) {
    checkStringArray(value, name);
    return value;
  }
  checkString(value, name);
  return value.split('');
}

export function diff(actual: unknown, expected: unknown): Edit[] {
  if (actual === expected) return [];
  return editsBetween(itemsOf(actual, 'actual'), itemsOf(expected, 'expected'));
}

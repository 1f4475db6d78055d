import { signalTable } from '#binding/system';

const table = signalTable();

export const signalNumbers: Readonly<Record<string, number>> = Object.freeze(
  Object.setPrototypeOf(Object.fromEntries(table), null),
);

export function signalName(number: number): string | undefined {
  return table.find((entry) => entry[1] === number)?.[0];
}

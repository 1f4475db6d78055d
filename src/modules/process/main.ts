import { exit } from '#binding/realm';

/** There is no module loader to run a script with. */
export function start(): void {
  exit(1, () => {});
}

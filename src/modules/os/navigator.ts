import { cpuQuota, kernel } from '#binding/os';
import { illegalConstructor } from '#internal/errors';
import { exposeInterface } from '#internal/web_interface';

let isMade = false;

export class Navigator {
  #languages: readonly string[] | undefined;

  constructor() {
    if (isMade) throw illegalConstructor();
    isMade = true;
  }

  get hardwareConcurrency(): number {
    return cpuQuota();
  }

  get language(): string {
    return this.languages[0];
  }

  get languages(): readonly string[] {
    this.#languages ??= Object.freeze([new Intl.DateTimeFormat().resolvedOptions().locale]);
    return this.#languages;
  }

  get locks(): object {
    return require('#worker_threads/locks').locks;
  }

  get userAgent(): string {
    return `Node.js/${Number.parseInt(process.versions.node, 10)}`;
  }

  get platform(): string {
    return `Linux ${kernel().machine}`;
  }
}

exposeInterface(Navigator);

export const navigator = new Navigator();

import { Outcome } from './steps';

/** What a source and a sink share: each ends once, closed or errored. */
export abstract class Side {
  abstract state: string;
  storedError: unknown = undefined;
  /** What the script's callbacks are given. */
  controller: object | undefined = undefined;
  #ending: Outcome | undefined = undefined;

  abstract fail(reason: unknown): void;

  /** Settles at the stream's end, and needs no lock on it. */
  get ending(): Outcome {
    this.#ending ??= new Outcome();
    this.tell(this.#ending);
    return this.#ending;
  }

  /** Settles `outcome` if the stream is over. */
  tell(outcome: Outcome | undefined): void {
    if (!outcome?.isPending) return;
    if (this.state === 'closed') outcome.resolve();
    else if (this.state === 'errored') outcome.reject(() => this.storedError);
  }

  protected announceEnd(lock: { closed: Outcome } | undefined): void {
    this.tell(this.#ending);
    this.tell(lock?.closed);
  }
}

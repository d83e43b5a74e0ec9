import { wait } from "./waiting.js";

/** This many refusals in a row show a limit that every request meets. */
const SUSTAINED = 4;
/** After this many pauses during which later requests got through, a lone refusal no longer holds up the others. */
const PATIENCE = 3;

/**
 * The pace of all requests to one service. A rate limit pauses them all, and a sustained one also halves how many
 * may be in flight, which then grows back as replies succeed.
 */
export class Pace {
  private readonly queue: (() => void)[] = [];
  private inFlight = 0;
  private window = Infinity;
  private sent = 0;
  private refusalsInARow = 0;
  private needlessPauses = 0;
  /** The request that caused the present pause, until a later one shows that the pause was needless. */
  private pausedBy = Infinity;
  private narrowedAt = 0;
  private resumeAt = 0;
  private timer: NodeJS.Timeout | undefined;

  /** Waits for a turn, and gives its number. A retry goes first, so that no case starves. Each turn must `leave`. */
  async enter(signals: readonly AbortSignal[], isRetry: boolean): Promise<number> {
    if (this.queue.length === 0 && this.isOpen()) this.inFlight++;
    else {
      await wait(signals, (admit) => {
        this.queue[isRetry ? "unshift" : "push"](admit);
        this.drain();
        return () => {
          this.queue.splice(this.queue.indexOf(admit), 1);
          this.drain();
        };
      });
    }
    return ++this.sent;
  }

  leave(): void {
    this.inFlight--;
    if (this.queue.length > 0) this.drain();
  }

  succeeded(turn: number): void {
    this.refusalsInARow = 0;
    this.window += 1 / this.window;
    if (turn > this.pausedBy && performance.now() < this.resumeAt) {
      this.needlessPauses++;
      this.pausedBy = Infinity;
    }
  }

  limited(turn: number, milliseconds: number): void {
    const sustained = ++this.refusalsInARow >= SUSTAINED;
    if (sustained && turn > this.narrowedAt) {
      this.window = Math.max(1, Math.min(this.window, this.inFlight + this.refusalsInARow) / 2);
      this.narrowedAt = this.sent;
    }
    if (!sustained && this.needlessPauses >= PATIENCE) return;
    const now = performance.now();
    if (now >= this.resumeAt) this.pausedBy = turn;
    this.resumeAt = Math.max(this.resumeAt, now + milliseconds);
  }

  private isOpen(): boolean {
    return this.inFlight + 1 <= this.window && performance.now() >= this.resumeAt;
  }

  private drain(): void {
    clearTimeout(this.timer);
    while (this.queue.length > 0 && this.isOpen()) {
      this.inFlight++;
      this.queue.shift()?.();
    }
    if (this.queue.length > 0 && this.inFlight + 1 <= this.window) {
      this.timer = setTimeout(() => this.drain(), Math.max(1, this.resumeAt - performance.now()));
    }
  }
}

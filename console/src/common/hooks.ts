import { useEffect, useState } from "preact/hooks";
import { type Problem, problemsOf } from "../api/client";

export interface Loaded<T> {
  value?: T;
  problems?: Problem[];
  isBusy: boolean;
}

/** Asks again when `inputs` change, and keeps the last value meanwhile. With no `ask` there is no value. */
export function useLoaded<T>(
  ask: ((signal: AbortSignal) => Promise<T>) | undefined,
  inputs: unknown[],
  delay = 0,
): Loaded<T> {
  const [state, setState] = useState<Loaded<T>>({ isBusy: ask !== undefined });
  useEffect(() => {
    if (!ask) return setState({ isBusy: false });
    const abort = new AbortController();
    const settle = (next: Loaded<T>): void => {
      if (!abort.signal.aborted) setState(next);
    };
    setState((last) => ({ ...last, isBusy: true }));
    const timer = setTimeout(() => {
      ask(abort.signal).then(
        (value) => settle({ value, isBusy: false }),
        (error: unknown) => settle({ problems: problemsOf(error), isBusy: false }),
      );
    }, delay);
    return () => {
      clearTimeout(timer);
      abort.abort();
    };
  }, inputs);
  return state;
}

export interface Actions {
  attempt: (action: () => Promise<unknown>) => Promise<void>;
  dismiss: () => void;
  problems?: Problem[];
  isBusy: boolean;
}

/** For what a user sets off: whether it is under way, and how the last one failed. */
export function useActions(): Actions {
  const [state, setState] = useState<Loaded<never>>({ isBusy: false });
  return {
    ...state,
    dismiss: () => setState({ isBusy: false }),
    async attempt(action) {
      setState({ isBusy: true });
      try {
        await action();
        setState({ isBusy: false });
      } catch (error) {
        setState({ problems: problemsOf(error), isBusy: false });
      }
    },
  };
}

import { useEffect, useState } from "preact/hooks";
import { type Problem, type Run, answer, api } from "../api/client";
import type { paths } from "../api/schema";
import { useLoaded } from "../common/hooks";

export type RunOptions = paths["/api/runs"]["post"]["requestBody"]["content"]["application/json"];

export interface RunsState {
  all: Run[];
  isActive: boolean;
  /** Changes when a run commits or ends. */
  stamp: string;
  problems?: Problem[];
  start: (options: RunOptions) => Promise<void>;
  cancel: (id: number) => Promise<void>;
}

export function useRuns(): RunsState {
  const [polls, setPolls] = useState(0);
  const poll = (): void => setPolls((count) => count + 1);
  const { value, problems, isBusy } = useLoaded(() => answer(api.GET("/api/runs")), [polls]);
  const all = value?.runs ?? [];
  const isActive = all.some(({ state }) => state === "running");
  useEffect(() => {
    if (isBusy) return;
    const timer = setTimeout(poll, isActive ? 250 : 3000);
    return () => clearTimeout(timer);
  }, [value, problems, isBusy]);
  return {
    all,
    isActive,
    problems,
    stamp: all
      .filter(({ state, changed }) => changed || state !== "running")
      .map(({ id, state, version }) => `${id} ${state} ${version}`)
      .join(),
    start: (body) => answer(api.POST("/api/runs", { body })).then(poll),
    cancel: (id) => answer(api.POST("/api/runs/cancel", { body: { id } })).then(poll),
  };
}

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Run, answer, api, problem, records } from "../api/client";
import { capitalised, counted, duration, grouped, moment } from "../common/format";
import { useActions, useLoaded } from "../common/hooks";
import { Dialog, Empty, Notes, Problems } from "../common/parts";
import { Rejects } from "./Rejects";
import type { RunOptions, RunsState } from "./useRuns";

const counts = ["read", "loaded", "rejected", "skipped", "created", "updated", "deleted"] as const;

function total(run: Run, count: (typeof counts)[number]): number {
  return run.mappings.reduce((sum, mapping) => sum + mapping[count], 0);
}

function headline(run: Run): string {
  const current = run.mappings.find(({ state }) => state === "reading" || state === "indexing")?.name;
  if (run.state === "running")
    return `${run.mode === "follow" ? "Following" : "Loading"}${current ? ` ${current}` : ""}: ${counted(total(run, "read"), "row")} read`;
  if (run.state !== "done") return run.state === "failed" ? "The load failed" : "The load was cancelled";
  if (!run.changed) return `Nothing new: the graph is still at version ${run.version}`;
  return `Version ${run.version}: ${counted(total(run, "loaded"), "row")} loaded, ${grouped(total(run, "rejected"))} rejected`;
}

function Progress({ run }: { run: Run }): JSX.Element {
  const isRunning = run.state === "running";
  const isKnown = (count: string): boolean =>
    run.state === "done" || count === "read" || count === "rejected";
  const stateOf = (state: string): string =>
    isRunning || run.state === "done"
      ? state
      : state === "waiting"
        ? "not begun"
        : state === "done"
          ? "read"
          : "stopped";
  return (
    <>
      {isRunning &&
        (run.total_bytes > 0 && run.mode !== "follow" ? (
          <progress aria-label="Input read" max={run.total_bytes} value={run.bytes} />
        ) : (
          <progress key="unknown" aria-label="Input read" />
        ))}
      <Problems problems={run.problems} tone={run.state === "cancelled" ? "warning" : "error"} />
      {(isRunning || run.state === "done" || total(run, "read") > 0) && (
        <div class="rows" tabIndex={0} role="region" aria-label="Mappings">
          <table>
            <thead>
              <tr>
                <th>Mapping</th>
                <th>State</th>
                {counts.map((count) => (
                  <th class="number">{capitalised(count)}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {run.mappings
                .toSorted((a, b) => (isRunning ? 0 : b.rejected - a.rejected))
                .map((mapping) => (
                  <tr>
                    <th scope="row">{mapping.name}</th>
                    <td>
                      <span class={`status ${stateOf(mapping.state)}`}>
                        {capitalised(stateOf(mapping.state))}
                      </span>
                    </td>
                    {counts.map((count) => (
                      <td class={`number ${mapping[count] === 0 ? "zero" : count}`}>
                        {isKnown(count) && mapping.state !== "waiting" ? grouped(mapping[count]) : "–"}
                      </td>
                    ))}
                  </tr>
                ))}
            </tbody>
          </table>
        </div>
      )}
      <Notes notes={run.notes} />
    </>
  );
}

export function Runs({
  job,
  graph,
  runs,
  isEdited,
  exploring,
}: {
  job: string;
  graph?: string;
  runs: RunsState;
  isEdited: boolean;
  exploring: string;
}): JSX.Element {
  const own = runs.all.filter((run) => run.job === job);
  const [chosenId, setChosenId] = useState<number>();
  const [isChoosing, setChoosing] = useState(false);
  const run = own.find(({ id }) => id === chosenId) ?? own[0];
  const running = own.find(({ state }) => state === "running");
  const actions = useActions();
  const versions = useLoaded(
    graph
      ? (signal) => answer(api.GET("/api/graph/versions", { params: { query: { graph } }, signal }))
      : undefined,
    [graph, runs.stamp],
  );
  const start = async (options: Omit<RunOptions, "job">): Promise<void> => {
    await runs.start({ job, ...options });
    setChosenId(undefined);
  };

  return (
    <div class="runs">
      <section class="pane" aria-label="History">
        <header class="bar">
          <button
            class={running ? "danger grow" : "primary grow"}
            onClick={() => void actions.attempt(() => (running ? runs.cancel(running.id) : start({})))}
          >
            {running ? (running.mode === "follow" ? "Stop following" : "Cancel load") : "Load"}
          </button>
          <button disabled={running !== undefined} onClick={() => setChoosing(true)}>
            Options…
          </button>
        </header>
        <div class="scroll">
          <h2 class="bar">
            Runs <small>since the console started</small>
          </h2>
          {own.length === 0 && <p class="hint padded">None yet.</p>}
          <ul class="choices tall" aria-label="Runs">
            {own.map((each) => (
              <li>
                <button aria-current={each === run} onClick={() => setChosenId(each.id)}>
                  <span>
                    {capitalised(each.mode)}
                    <small>
                      {moment(each.started_at)} · {duration(each.seconds)}
                    </small>
                  </span>
                  <span class={`status ${each.state}`}>{capitalised(each.state)}</span>
                </button>
              </li>
            ))}
          </ul>
          <h2 class="bar">
            Versions <small>{graph}</small>
          </h2>
          <Problems problems={versions.problems} />
          {!versions.value && !versions.problems && <p class="hint padded">None yet.</p>}
          <ul class="facts" aria-label="Versions">
            {versions.value &&
              records(versions.value)
                .toReversed()
                .map((version) => (
                  <li>
                    <span>Version {version.version}</span> <small>{moment(version.committed_at)}</small>
                    <p>
                      {grouped(version.loaded)} loaded · {grouped(version.rejected)} rejected
                    </p>
                  </li>
                ))}
          </ul>
        </div>
      </section>
      <div class="cards">
        <Problems problems={actions.problems} />
        {isEdited && (
          <Problems
            tone="warning"
            problems={[problem("this job has edits that are not saved, and a load uses the saved file")]}
          />
        )}
        {run && (
          <section class="card" aria-label="Run">
            <header class="bar">
              <h2 aria-live={running ? "off" : "polite"}>{headline(run)}</h2>
              <small>{duration(run.seconds)}</small>
              <span class="gap" />
              {!running && run.problems.some(({ fix }) => fix.includes("--reload")) && (
                <button onClick={() => setChoosing(true)}>Reload…</button>
              )}
              {graph?.endsWith(".state") === false && (
                <a class="button" href={exploring}>
                  Explore the graph
                </a>
              )}
            </header>
            <Progress run={run} />
          </section>
        )}
        {graph && (
          <Rejects
            graph={graph}
            stamp={runs.stamp}
            mayRetry={!running}
            onRetry={() => void actions.attempt(() => start({ retry_rejects: true }))}
          />
        )}
        {!run && !graph && (
          <Empty title="This job has not been loaded yet">
            <p>
              A load reads what is new or changed, and commits it as a version. It is safe to cancel or to
              repeat.
            </p>
          </Empty>
        )}
      </div>
      {isChoosing && (
        <Dialog
          title="Load with options"
          action="Load"
          onClose={() => setChoosing(false)}
          onSubmit={(entered) =>
            start({
              reload: !!entered("reload"),
              follow: !!entered("follow"),
              allow_deletes: !!entered("allow_deletes"),
            })
          }
        >
          <label class="check">
            <input type="checkbox" name="reload" /> Reload: remove what this job wrote, and read everything
            again
          </label>
          <label class="check">
            <input type="checkbox" name="follow" /> Follow: keep loading input as it arrives
          </label>
          <label class="check">
            <input type="checkbox" name="allow_deletes" /> Let a mirror delete although its source is empty
          </label>
        </Dialog>
      )}
    </div>
  );
}

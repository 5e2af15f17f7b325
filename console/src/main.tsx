import { type JSX, render } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { answer, api } from "./api/client";
import { useLoaded } from "./common/hooks";
import { Empty, Problems } from "./common/parts";
import { Designer } from "./designer/Designer";
import { NewJob } from "./designer/NewJob";
import { Explorer } from "./explorer/Explorer";
import { Runs } from "./runs/Runs";
import { useRuns } from "./runs/useRuns";
import "./style.css";

const views = { design: "Design", runs: "Runs", explore: "Explore" };
type Place = Partial<Record<"view" | "job" | "graph", string>>;

function currentPlace(): Place {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

function address(change: Place): string {
  return `#${new URLSearchParams({ ...currentPlace(), ...change }).toString()}`;
}

function go(change: Place): void {
  location.hash = address(change);
}

function Picker(props: {
  name: string;
  choices: string[];
  value?: string;
  onChange: (value: string) => void;
}): JSX.Element | null {
  if (props.choices.length === 0) return null;
  return (
    <label class="picker">
      <span>{props.name}</span>
      <select
        aria-label={props.name}
        value={props.value}
        onChange={(event) => props.onChange(event.currentTarget.value)}
      >
        {props.choices.map((choice) => (
          <option value={choice}>{choice}</option>
        ))}
      </select>
    </label>
  );
}

function App(): JSX.Element {
  const [place, setPlace] = useState(currentPlace);
  const [isCreating, setCreating] = useState(false);
  const [edited, setEdited] = useState<string[]>([]);
  const [saves, setSaves] = useState(0);
  useEffect(() => addEventListener("hashchange", () => setPlace(currentPlace())), []);
  const runs = useRuns();
  const listing = useLoaded(
    (signal) => answer(api.GET("/api/workspace", { signal })),
    [runs.stamp, saves, place.view],
  );
  // The views outlive a lost connection, and with them any unsaved edits.
  const known = useRef(listing.value);
  const workspace = (known.current = listing.value ?? known.current);

  const view = place.view && place.view in views ? place.view : "design";
  // One with edits stays, even if its file has gone.
  const jobs = [
    ...(workspace?.jobs ?? []),
    ...edited
      .filter((path) => !workspace?.jobs.some((each) => each.path === path))
      .map((path) => ({ path, graph: "" })),
  ];
  const job = jobs.find(({ path }) => path === place.job) ?? jobs[0];
  const graph = [place.graph, job?.graph, workspace?.graphs[0]].find((path) =>
    workspace?.graphs.includes(path ?? ""),
  );
  const opened = useRef(new Set<string>()).current;
  if (job) opened.add(job.path);
  const newJob = (
    <button class="primary" onClick={() => setCreating(true)}>
      New job
    </button>
  );
  const noJobs = (
    <Empty title="There is no job in this folder yet">
      <p>
        A job says what to read, and which vertices and edges the rows become. Draft one from files, a
        database or a graph server.
      </p>
      {newJob}
    </Empty>
  );

  return (
    <>
      <header class="top">
        <h1>
          <img src="/icon.svg" alt="" /> edgemill <small>{workspace?.folder}</small>
        </h1>
        {workspace && (
          <>
            <nav aria-label="Views">
              {Object.entries(views).map(([name, title]) => (
                <a href={address({ view: name })} aria-current={name === view ? "page" : undefined}>
                  {title}
                  {name === "runs" && runs.isActive && <span class="pulse" title="A load is running" />}
                </a>
              ))}
            </nav>
            {view === "explore" ? (
              <Picker
                name="Graph"
                choices={workspace.graphs}
                value={graph}
                onChange={(path) => go({ graph: path })}
              />
            ) : (
              <Picker
                name="Job"
                choices={jobs.map(({ path }) => path)}
                value={job?.path}
                onChange={(path) => go({ job: path, graph: "" })}
              />
            )}
            {view !== "explore" && job && <button onClick={() => setCreating(true)}>New job</button>}
          </>
        )}
      </header>
      {workspace && <Problems problems={listing.problems ?? runs.problems} />}
      <main>
        {!workspace && listing.problems && (
          <Empty title="The console cannot be opened">
            <Problems problems={listing.problems} />
          </Empty>
        )}
        {workspace && !job && view !== "explore" && noJobs}
        {[...opened].map((path) => (
          <Designer
            key={path}
            path={path}
            files={workspace?.files ?? []}
            isShown={view === "design" && path === job?.path}
            stamp={runs.stamp}
            onEdited={(isEdited) =>
              setEdited((last) => [...last.filter((other) => other !== path), ...(isEdited ? [path] : [])])
            }
            onSaved={() => setSaves((count) => count + 1)}
            onLoad={async (options) => {
              await runs.start({ job: path, ...options });
              go({ view: "runs" });
              document.querySelector<HTMLElement>("nav a[href*='view=runs']")?.focus();
            }}
          />
        ))}
        {view === "runs" && job && (
          <Runs
            key={job.path}
            job={job.path}
            graph={workspace?.graphs.includes(job.graph) ? job.graph : undefined}
            runs={runs}
            isEdited={edited.includes(job.path)}
            exploring={address({ view: "explore", graph: job.graph })}
          />
        )}
        {graph && (
          <Explorer
            key={graph}
            graph={graph}
            job={workspace?.jobs.find((each) => each.graph === graph)?.path}
            isShown={view === "explore"}
            stamp={runs.stamp}
          />
        )}
        {workspace && !graph && view === "explore" && (
          <Empty title="There is no graph in this folder yet">
            <p>A graph appears here once a job has been loaded.</p>
            <a class="button primary" href={address({ view: job ? "runs" : "design" })}>
              {job ? "Go to Runs" : "Design a job"}
            </a>
          </Empty>
        )}
      </main>
      {isCreating && workspace && (
        <NewJob
          workspace={workspace}
          onClose={() => setCreating(false)}
          onMade={(path) => {
            setSaves(saves + 1);
            go({ view: "design", job: path, graph: "" });
          }}
        />
      )}
    </>
  );
}

render(<App />, document.body);

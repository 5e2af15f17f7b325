import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { answer, api, records, token } from "../api/client";
import { capitalised, grouped } from "../common/format";
import { useLoaded } from "../common/hooks";
import { Problems, Prose } from "../common/parts";

const limit = 50;

export function Rejects({
  graph,
  stamp,
  mayRetry,
  onRetry,
}: {
  graph: string;
  stamp: string;
  mayRetry: boolean;
  onRetry: () => void;
}): JSX.Element {
  const [{ q, mapping, offset }, setChoice] = useState({ q: "", mapping: "", offset: 0 });
  const filter = { graph, q, ...(mapping && { mapping }) };
  const { value, problems } = useLoaded(
    (signal) =>
      answer(api.GET("/api/graph/rejects", { params: { query: { ...filter, offset, limit } }, signal })),
    [graph, stamp, q, mapping, offset],
    q ? 200 : 0,
  );
  const mappings = Object.entries(value?.mappings ?? {});
  const all = mappings.reduce((sum, [, count]) => sum + count, 0);
  useEffect(() => {
    if (value && mapping && !(mapping in value.mappings)) setChoice({ q, mapping: "", offset: 0 });
    else if (value && offset > 0 && offset >= value.total) setChoice({ q, mapping, offset: 0 });
  }, [value]);
  const total = value?.total ?? 0;

  return (
    <section class="card" aria-label="Rejected rows">
      <header class="bar">
        <h2>Rejected rows</h2>
        <small>{value && grouped(all)}</small>
        <span class="gap" />
        {all > 0 && (
          <>
            <input
              type="search"
              aria-label="Filter the rejected rows"
              placeholder="Filter by words"
              value={q}
              onInput={(event) => setChoice({ q: event.currentTarget.value, mapping, offset: 0 })}
            />
            <select
              aria-label="Mapping"
              value={mapping}
              onChange={(event) => setChoice({ q, mapping: event.currentTarget.value, offset: 0 })}
            >
              <option value="">All mappings</option>
              {mappings.map(([name, count]) => (
                <option value={name}>
                  {name} ({grouped(count)})
                </option>
              ))}
            </select>
            <a
              class="button"
              download="rejects.csv"
              href={`/api/graph/rejects.csv?${new URLSearchParams({ ...filter, token }).toString()}`}
            >
              Download
            </a>
            <button
              disabled={!mayRetry}
              title="Puts the rejected rows through the saved job again"
              onClick={onRetry}
            >
              Retry all
            </button>
          </>
        )}
      </header>
      <Problems problems={problems} />
      {value && total === 0 && (
        <p class="hint padded">
          {all === 0
            ? "Every row that was read has been loaded or skipped."
            : "No rejected row passes the filter."}
        </p>
      )}
      {value && total > 0 && (
        <>
          <div class="rows wrapped" tabIndex={0} role="region" aria-label="Reasons">
            <table>
              <thead>
                <tr>
                  <th>Where</th>
                  <th>Reason</th>
                  <th>The row</th>
                </tr>
              </thead>
              <tbody>
                {records(value.table).map((row) => (
                  <tr>
                    <td>
                      {row.path}, line {row.line}
                      <p>
                        {row.mapping}
                        {row.column && `, column ${row.column}`}
                      </p>
                    </td>
                    <td>
                      {capitalised(row.reason ?? "")}
                      {row.fix && (
                        <p>
                          Fix: <Prose text={row.fix} />
                        </p>
                      )}
                    </td>
                    <td>
                      <code>{row.text}</code>
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
          {(total > limit || offset > 0) && (
            <footer class="bar">
              <small>
                {grouped(Math.min(offset + 1, total))} to {grouped(Math.min(offset + limit, total))} of{" "}
                {grouped(total)}
              </small>
              <span class="gap" />
              <button
                aria-disabled={offset === 0}
                onClick={() => setChoice({ q, mapping, offset: Math.max(offset - limit, 0) })}
              >
                Previous
              </button>
              <button
                aria-disabled={!value.table.has_more}
                onClick={() => value.table.has_more && setChoice({ q, mapping, offset: offset + limit })}
              >
                Next
              </button>
            </footer>
          )}
        </>
      )}
    </section>
  );
}

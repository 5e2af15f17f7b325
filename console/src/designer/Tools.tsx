import type { JSX } from "preact";
import { useState } from "preact/hooks";
import groups from "./tools.json";

// tests/console_cases/jobs.py runs every example.
export const tools = Object.entries(groups).flatMap(([group, rows]) =>
  rows.map(([does = "", example = "", gives]) => ({
    group,
    does,
    example,
    gives,
    name: /^\w+(\.\w+)?/.exec(example)?.[0] ?? example,
  })),
);

export function Tools({ onInsert }: { onInsert: (snippet: string) => void }): JSX.Element {
  const [query, setQuery] = useState("");
  const words = query.toLowerCase().split(/\s+/);
  const found = tools.filter(({ group, does, example }) =>
    words.every((word) => `${group} ${does} ${example}`.toLowerCase().includes(word)),
  );
  return (
    <section class="pane tools" aria-label="Rule tools">
      <header class="bar">
        <input
          type="search"
          aria-label="Search the rule tools"
          placeholder="Search the rule tools"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      </header>
      <div class="scroll">
        <p class="hint padded">
          {found.length === 0 ? (
            "No tool has those words."
          ) : (
            <>
              Choose an example to put it in the mapping's <code>rules</code>.
            </>
          )}
        </p>
        {Object.keys(groups).map((group, index) => {
          const own = found.filter((tool) => tool.group === group);
          return (
            own.length > 0 && (
              <details open={index === 0 || query !== ""}>
                <summary>
                  {group} <small>{own.length}</small>
                </summary>
                <ul>
                  {own.map(({ does, example, gives }) => (
                    <li>
                      <button onClick={() => onInsert(example)}>
                        <span>{does}</span>
                        <code>{example}</code>
                        {gives !== undefined && <code class="gives">→ {gives}</code>}
                      </button>
                    </li>
                  ))}
                </ul>
              </details>
            )
          );
        })}
      </div>
    </section>
  );
}

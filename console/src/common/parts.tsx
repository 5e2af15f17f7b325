// The small pieces that every view uses.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Problem, Table } from "../api/client";
import { capitalised } from "./format";
import { useActions } from "./hooks";

export function Empty(props: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <h3>{props.title}</h3>
      {props.children}
    </div>
  );
}

/** A message, in which backticks mark commands. */
export function Prose({ text }: { text: string }): JSX.Element {
  const parts = text.split("`");
  return (
    <>{parts.length % 2 === 0 ? text : parts.map((part, i) => (i % 2 === 0 ? part : <code>{part}</code>))}</>
  );
}

export function Problems(props: {
  problems?: Problem[];
  tone?: "error" | "warning";
  onGo?: (problem: Problem) => void;
}): JSX.Element | null {
  if (!props.problems?.length) return null;
  return (
    <ul class={`messages ${props.tone ?? "error"}`} aria-live="polite">
      {props.problems.map((problem) => {
        const place = [
          problem.file,
          problem.line > 0 && `line ${problem.line}`,
          problem.column && `column ${problem.column}`,
        ]
          .filter(Boolean)
          .join(", ");
        return (
          <li>
            {place &&
              (props.onGo && problem.line > 0 ? (
                <button class="link place" onClick={() => props.onGo?.(problem)}>
                  {place}
                </button>
              ) : (
                <span class="place">{place}</span>
              ))}
            <strong>
              <Prose text={capitalised(problem.what)} />
            </strong>
            {problem.text && (
              <pre>
                {problem.before_mark}
                <mark>{problem.mark}</mark>
                {problem.text.slice(problem.before_mark.length + problem.mark.length)}
              </pre>
            )}
            {problem.outcome && (
              <p>
                <Prose text={problem.outcome} />
              </p>
            )}
            {problem.fix && (
              <p>
                Fix: <Prose text={problem.fix} />
              </p>
            )}
          </li>
        );
      })}
    </ul>
  );
}

export function Notes({ notes }: { notes?: string[] }): JSX.Element | null {
  if (!notes?.length) return null;
  return (
    <ul class="messages note">
      {notes.map((note) => (
        <li>
          <Prose text={capitalised(note)} />
        </li>
      ))}
    </ul>
  );
}

export function Cell({ value }: { value: string | null | undefined }): JSX.Element {
  return value ? <>{value}</> : <span class="null">{value === "" ? "empty" : "null"}</span>;
}

export function Rows({ table, name }: { table: Table; name: string }): JSX.Element {
  const alignment = table.columns.map(({ type }) => (/^(int|float|decimal)/.test(type) ? "number" : ""));
  return (
    <div class="rows" tabIndex={0} role="region" aria-label={name}>
      <table>
        <thead>
          <tr>
            {table.columns.map(({ name, type }, i) => (
              <th class={alignment[i]}>
                {name} <small>{type}</small>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.rows.map((row) => (
            <tr>
              {row.map((cell, i) => (
                <td class={alignment[i]} title={cell ?? ""}>
                  <Cell value={cell} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {table.rows.length === 0 && <p class="hint padded">No rows.</p>}
    </div>
  );
}

export function Switch<T extends string>(props: {
  name: string;
  choices: readonly T[];
  value: T;
  onChange: (value: T) => void;
}): JSX.Element {
  return (
    <div class="switch" role="group" aria-label={props.name}>
      {props.choices.map((choice) => (
        <button type="button" aria-pressed={choice === props.value} onClick={() => props.onChange(choice)}>
          {choice}
        </button>
      ))}
    </div>
  );
}

export function Field(props: { label: string; hint?: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="field">
      <label>
        <span>{props.label}</span>
        {props.children}
      </label>
      {props.hint && <small>{props.hint}</small>}
    </div>
  );
}

/** A form's text by field name; empty for one that it lacks. */
export type Entered = (name: string) => string;

export function submitted(event: SubmitEvent): Entered {
  event.preventDefault();
  const data = new FormData(event.target as HTMLFormElement);
  return (name) => data.getAll(name).join(",");
}

export function listed(text: string): string[] {
  return text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

/** A modal form. It closes once `onSubmit` has succeeded, and shows why if it has not. */
export function Dialog(props: {
  title: string;
  action: string;
  onSubmit: (entered: Entered) => unknown;
  onClose: () => void;
  children: ComponentChildren;
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const { attempt, problems, isBusy } = useActions();
  useEffect(() => dialog.current?.showModal(), []);
  const submit = (event: SubmitEvent): void => {
    const entered = submitted(event);
    if (isBusy) return;
    void attempt(async () => {
      await props.onSubmit(entered);
      dialog.current?.close();
    });
  };
  return (
    <dialog ref={dialog} aria-label={props.title} onClose={props.onClose}>
      <form onSubmit={submit} spellcheck={false} autocomplete="off">
        <h2>{props.title}</h2>
        {props.children}
        <Problems problems={problems} />
        <footer>
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button class="primary">{isBusy ? "Working…" : props.action}</button>
        </footer>
      </form>
    </dialog>
  );
}

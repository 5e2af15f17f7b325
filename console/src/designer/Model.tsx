// The graph that a job makes, as a diagram and as lists.
import type { JSX } from "preact";
import type { Mapping, Outline, Problem } from "../api/client";
import { kindColour } from "../common/colours";
import { Drawing } from "../common/Drawing";
import type { Section } from "./jobText";

interface Props {
  outline: Outline;
  mistakes: Problem[];
  chosen?: Mapping;
  onChoose: (mapping: string) => void;
  onChooseLine: (line: number) => void;
  onAdd: (section: Section) => void;
}

export function Model({ outline, mistakes, chosen, onChoose, onChooseLine, onAdd }: Props): JSX.Element {
  const { mappings, sources } = outline;
  const labels = [...new Set(mappings.flatMap(({ ends }) => ends))];
  const starts = [...mappings, ...sources].map(({ line }) => line);
  const hasMistake = (start: number): boolean =>
    mistakes.some(({ line }) => line >= start && !starts.some((other) => other > start && other <= line));

  const dots = labels.map((label, i) => ({
    id: `v${label}`,
    caption: label,
    colour: kindColour(i),
    size: 15,
    classes: chosen?.kind === "vertices" && chosen.label === label ? ["chosen"] : [],
  }));
  const arrows = mappings
    .filter(({ kind }) => kind === "edges")
    .map((mapping) => ({
      id: `e${JSON.stringify([mapping.name, mapping.ends])}`,
      source: `v${mapping.ends[0]}`,
      target: `v${mapping.ends[1]}`,
      caption: mapping.label,
      classes: mapping === chosen ? ["chosen"] : [],
      mapping,
    }));
  const chooseDrawn = (id: string): void => {
    const mapping =
      arrows.find((arrow) => arrow.id === id)?.mapping ??
      mappings.find(({ ends }) => ends.some((label) => `v${label}` === id));
    if (mapping) onChoose(mapping.name);
  };

  const heading = (title: string, count: number, section?: Section, noun?: string): JSX.Element => (
    <h2 class="bar">
      {title} <small>{count}</small>
      <span class="gap" />
      {section && (
        <button
          class="link"
          aria-label={`Add ${noun}`}
          disabled={section !== "sources" && sources.length === 0}
          onClick={() => onAdd(section)}
        >
          + Add
        </button>
      )}
    </h2>
  );
  const list = (kind: Mapping["kind"], title: string, noun?: string): JSX.Element | null => {
    const items = mappings.filter((mapping) => mapping.kind === kind);
    if (kind === "tables" && items.length === 0) return null;
    return (
      <>
        {heading(title, items.length, kind === "tables" ? undefined : kind, noun)}
        <ul class="choices" aria-label={title}>
          {items.map((mapping) => (
            <li>
              <button
                aria-current={mapping === chosen}
                class={hasMistake(mapping.line) ? "faulty" : ""}
                title={mapping.name}
                onClick={() => onChoose(mapping.name)}
              >
                {kind === "vertices" && (
                  <i class="dot" style={{ background: kindColour(labels.indexOf(mapping.label)) }} />
                )}
                <span>{mapping.label || mapping.name}</span>
                <small>
                  {kind === "edges"
                    ? mapping.ends.join(" → ")
                    : mapping.source !== mapping.label && mapping.source}
                </small>
              </button>
            </li>
          ))}
        </ul>
      </>
    );
  };

  return (
    <section class="pane model" aria-label="Model">
      {labels.length === 0 ? (
        <p class="hint padded">The diagram appears with the first label.</p>
      ) : (
        <Drawing
          name="A diagram of the labels and relationships"
          isCompact
          dots={dots}
          arrows={arrows}
          onChoose={chooseDrawn}
        />
      )}
      <div class="scroll">
        {list("vertices", "Labels", "label")}
        {list("edges", "Relationships", "relationship")}
        {list("tables", "Tables")}
        {heading("Sources", sources.length, "sources", "source")}
        <ul class="choices" aria-label="Sources">
          {sources.map(({ name, line }) => (
            <li>
              <button class={hasMistake(line) ? "faulty" : ""} onClick={() => onChooseLine(line)}>
                <span>{name}</span>
              </button>
            </li>
          ))}
        </ul>
      </div>
    </section>
  );
}

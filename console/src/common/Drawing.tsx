// Dots and arrows on a canvas. Whatever can be clicked here is also in a list beside it, for the keyboard.
import cytoscape, { type Core, type ElementDefinition, type StylesheetJson } from "cytoscape";
import fcose, { type FcoseLayoutOptions } from "cytoscape-fcose";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";

cytoscape.use(fcose);

export interface Dot {
  id: string;
  caption: string;
  colour: string;
  size: number;
  /** Any of "chosen", "marked" and "new". */
  classes: string[];
}

export interface Arrow {
  id: string;
  source: string;
  target: string;
  caption: string;
  classes: string[];
}

interface Props {
  name: string;
  dots: Dot[];
  arrows: Arrow[];
  /** It fills a small space, with few captions on its arrows. */
  isCompact?: boolean;
  onChoose: (id: string) => void;
  onOpen?: (id: string) => void;
}

const accent = "#0f6b62";
const text = {
  "font-family": "Inter, system-ui, sans-serif",
  "text-wrap": "ellipsis",
  "text-max-width": "130px",
  "min-zoomed-font-size": 6,
} as const;

function styles(isCompact: boolean): StylesheetJson {
  const backed = {
    "text-background-color": "#fbfcfc",
    "text-background-opacity": 0.85,
    "text-background-padding": "1px",
  };
  return [
    {
      selector: "node",
      style: {
        ...text,
        ...backed,
        label: "data(caption)",
        "background-color": "data(colour)",
        width: "data(size)",
        height: "data(size)",
        "font-size": isCompact ? 11 : 12,
        color: "#1d262b",
        "text-valign": "bottom",
        "text-margin-y": 3,
        "border-width": 1.5,
        "border-color": "#fff",
      },
    },
    {
      selector: "edge",
      style: {
        ...text,
        ...backed,
        width: 1.2,
        "curve-style": "bezier",
        "line-color": "#b4bec4",
        "target-arrow-color": "#b4bec4",
        "target-arrow-shape": "triangle",
        "arrow-scale": 0.85,
        "font-size": 10,
        color: "#56646c",
        "text-rotation": "autorotate",
      },
    },
    { selector: "edge.captioned, edge.chosen, edge.marked", style: { label: "data(caption)" } },
    {
      selector: "node.chosen",
      style: { "outline-width": 3, "outline-color": accent, "font-weight": 700, "z-index": 2 },
    },
    { selector: "node.marked", style: { "border-width": 3, "border-color": "#1d262b" } },
    {
      selector: "node.new",
      style: {
        "underlay-color": "#3d9a5f",
        "underlay-opacity": 0.25,
        "underlay-padding": 8,
        "underlay-shape": "ellipse",
      },
    },
    { selector: "edge.new", style: { width: 2.5, "line-color": "#3d9a5f", "target-arrow-color": "#3d9a5f" } },
    {
      selector: "edge.marked",
      style: { width: 3, "line-color": "#1d262b", "target-arrow-color": "#1d262b" },
    },
    {
      selector: "edge.chosen",
      style: { width: 3, "line-color": accent, "target-arrow-color": accent, color: accent, "z-index": 2 },
    },
  ];
}

function fit(drawing: Core, isCompact = false): void {
  drawing.resize();
  if (drawing.width() === 0) return;
  if (isCompact) return fill(drawing);
  drawing.fit(undefined, 24);
  if (drawing.zoom() > 1.2) drawing.zoom(1.2).center();
}

// Zooming out would make the captions too small, so the dots move instead.
function fill(drawing: Core): void {
  const dots = drawing.nodes();
  const zoom = Math.min(1, Math.sqrt(16 / dots.length));
  const spread = (axis: "x" | "y", size: number): number[] => {
    const places = dots.map((dot) => dot.position(axis));
    const [least, most] = [Math.min(...places), Math.max(...places)];
    return places.map(
      (place) => ((place - least) / (most - least || 1)) * Math.min(size / zoom, dots.length * 60),
    );
  };
  const [xs, ys] = [
    spread("x", drawing.width() - 80),
    spread("y", drawing.height() - (dots.length < 3 ? 130 : 64)),
  ];
  dots.positions((_, i) => ({ x: xs[i] ?? 0, y: ys[i] ?? 0 }));
  drawing.zoom(zoom).center();
}

function update(drawing: Core, { dots, arrows, isCompact }: Props): void {
  const hasCaptions = arrows.length <= (isCompact ? 4 : 30);
  const wanted: ElementDefinition[] = [
    ...dots.map(({ classes, ...data }) => ({ data, classes })),
    ...arrows.map(({ classes, ...data }) => ({
      data,
      classes: hasCaptions ? [...classes, "captioned"] : classes,
    })),
  ];
  const ids = new Set(wanted.map(({ data }) => data.id));
  const added = dots.filter(({ id }) => drawing.getElementById(id).empty()).length;
  drawing.batch(() => {
    drawing
      .elements()
      .filter((element) => !ids.has(element.id()))
      .remove();
    for (const element of wanted) {
      const old = drawing.getElementById(element.data.id ?? "");
      if (old.empty()) drawing.add(element);
      else old.data(element.data).classes(element.classes ?? []);
    }
  });
  if (added === 0) return;
  // A few more dots join the picture that the user knows; many make a new one.
  const randomize = isCompact || added > dots.length / 4;
  drawing.nodes().forEach((dot) => {
    const near = dot.neighborhood().nodes().first().position() as cytoscape.Position | undefined;
    if (dot.position("x") === 0)
      dot.position({ x: (near?.x ?? 0) + Math.random() * 60, y: (near?.y ?? 0) + Math.random() * 60 });
  });
  const layout: FcoseLayoutOptions = {
    name: "fcose",
    quality: "proof",
    randomize,
    animate: false,
    fit: false,
    nodeDimensionsIncludeLabels: true,
    idealEdgeLength: 100,
    nodeRepulsion: 9000,
  };
  drawing.layout(layout).run();
  fit(drawing, isCompact);
}

export function Drawing(props: Props): JSX.Element {
  const container = useRef<HTMLDivElement>(null);
  const drawing = useRef<Core | null>(null);
  const latest = useRef(props);
  latest.current = props;

  useEffect(() => {
    const made = cytoscape({
      container: container.current,
      style: styles(props.isCompact ?? false),
      minZoom: 0.1,
      maxZoom: 3,
      autounselectify: true,
    });
    made.on("tap", "*", ({ target }) => latest.current.onChoose((target as cytoscape.Singular).id()));
    made.on("dbltap", "node", ({ target }) => latest.current.onOpen?.((target as cytoscape.Singular).id()));
    const observer = new ResizeObserver(() => fit(made, props.isCompact));
    if (container.current) observer.observe(container.current);
    drawing.current = made;
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, []);

  useEffect(() => {
    if (drawing.current) update(drawing.current, props);
  }, [JSON.stringify([props.dots, props.arrows])]);

  const zoom = (factor: number): void => {
    const made = drawing.current;
    made?.zoom({
      level: made.zoom() * factor,
      renderedPosition: { x: made.width() / 2, y: made.height() / 2 },
    });
  };
  return (
    <div class="drawing">
      <div ref={container} class="canvas" role="img" aria-label={props.name} />
      {!props.isCompact && props.dots.length > 0 && (
        <div class="switch zoom" role="group" aria-label="Zoom">
          <button aria-label="Zoom out" onClick={() => zoom(0.75)}>
            −
          </button>
          <button aria-label="Zoom in" onClick={() => zoom(1 / 0.75)}>
            +
          </button>
          <button onClick={() => drawing.current && fit(drawing.current)}>Fit</button>
        </div>
      )}
    </div>
  );
}

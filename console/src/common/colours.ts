const kinds = [
  "#2a7fb8",
  "#e0862b",
  "#3d9a5f",
  "#c8485a",
  "#8362b8",
  "#1fa3a3",
  "#b8649e",
  "#8a7a2a",
  "#5a6fd6",
  "#a3613c",
  "#6f9e2e",
  "#5c7785",
];

export const noValue = "#c9ced3";

export function kindColour(index: number): string {
  return kinds[index % kinds.length] ?? noValue;
}

/** From pale yellow at 0 to deep red at 1. */
export function scaleColour(share: number): string {
  return `hsl(${Math.round(405 - 60 * share) % 360}, ${Math.round(90 - 15 * share)}%, ${Math.round(72 - 40 * share)}%)`;
}

import { kindColour, noValue, scaleColour } from "../common/colours";

export interface Colouring {
  title: string;
  isKinds?: boolean;
  colourOf: (value: string | undefined) => string;
  /** From 0 to 1, where the values are amounts. */
  shareOf: (value: string | undefined) => number;
  legend: { colour: string; text: string }[];
}

export function rounded(value: string): string {
  return /^-?\d+(\.\d+|\.?\d*e.*)$/.test(value) ? String(Number(Number(value).toPrecision(4))) : value;
}

export function byKind(title: string, kinds: string[], shown: string[]): Colouring {
  const colourOf = (value: string | undefined): string =>
    value === undefined ? noValue : kindColour(kinds.indexOf(value));
  return {
    title,
    colourOf,
    isKinds: true,
    shareOf: () => 0,
    legend: kinds
      .filter((kind) => shown.includes(kind))
      .slice(0, 12)
      .map((text) => ({ colour: colourOf(text), text })),
  };
}

// By rank, since one hub would otherwise leave all the rest alike.
export function byAmount(title: string, values: string[]): Colouring {
  const sorted = [...new Set(values)].sort((a, b) => Number(a) - Number(b));
  const shareOf = (value: string | undefined): number =>
    Math.max(sorted.indexOf(value ?? ""), 0) / Math.max(sorted.length - 1, 1);
  const colourOf = (value: string | undefined): string =>
    value === undefined ? noValue : scaleColour(shareOf(value));
  const steps = new Set(
    [0, 0.25, 0.5, 0.75, 1].flatMap((share) => sorted[Math.round(share * (sorted.length - 1))] ?? []),
  );
  return {
    title,
    colourOf,
    shareOf,
    legend: [...steps].map((value) => ({ colour: colourOf(value), text: rounded(value) })),
  };
}

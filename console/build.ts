// Writes the files that the program embeds into the folder given.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { parse } from "yaml";

const folder = process.argv[2] ?? "../build/page";

const { metafile } = await build({
  entryPoints: ["src/main.tsx", "src/index.html", "src/icon.svg"],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: folder,
  bundle: true,
  minify: true,
  metafile: true,
  format: "esm",
  target: "es2022",
  legalComments: "none",
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
);
const licences = [...packages].sort().flatMap((path) =>
  readdirSync(path)
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `${path.replace(/.*node_modules\//, "")}\n\n${readFileSync(join(path, name), "utf8")}`),
);
writeFileSync(join(folder, "licences.txt"), licences.join(`\n${"-".repeat(80)}\n`));

const api: unknown = parse(readFileSync("../docs/openapi.yaml", "utf8"), { maxAliasCount: -1 });
writeFileSync(join(folder, "openapi.json"), JSON.stringify(api));

// Bundles the extension and its view into dist/, with the licences of the libraries in them.
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const shared = { bundle: true, minify: true, metafile: true, logLevel: "warning", outdir: "dist" };

await rm("dist", { recursive: true, force: true });
const bundles = await Promise.all([
  build({
    ...shared,
    entryPoints: ["src/host/extension.ts"],
    platform: "node",
    target: "node20",
    external: ["vscode"],
  }),
  build({
    ...shared,
    entryPoints: [
      { in: "src/view/main.tsx", out: "view" },
      { in: "src/view/styles/view.css", out: "view" },
    ],
    target: "es2023",
    loader: { ".ttf": "file", ".svg": "dataurl" },
  }),
]);

const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const libraries = new Set(inputs.map((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]).filter(Boolean));
await writeFile("dist/NOTICES.txt", (await Promise.all([...libraries].sort().map(notice))).join("\n\n"));

async function notice(folder) {
  const { name, version, license } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
  const files = (await readdir(folder)).filter((file) => /^licen[cs]e/i.test(file));
  const texts = await Promise.all(files.map((file) => readFile(`${folder}/${file}`, "utf8")));
  return [`===== ${name} ${version} (${license})`, ...texts].join("\n\n");
}

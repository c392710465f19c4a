// Usage: node scripts/package.mjs BINARY GOOS GOARCH OUTPUT.vsix
// Packs dist/ and the binary. Each run has its own staging folder, so several platforms can be packed at once.
import { chmod, cp, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createVSIX } from "@vscode/vsce";

const systems = { linux: "linux", darwin: "darwin", windows: "win32" };
const processors = { amd64: "x64", arm64: "arm64" };

const [binary, goos, goarch, output] = process.argv.slice(2);
if (!output || !systems[goos] || !processors[goarch]) {
  console.error("Usage: package.mjs BINARY linux|darwin|windows amd64|arm64 OUTPUT.vsix");
  process.exit(2);
}

const source = resolve(import.meta.dirname, "..");
const stage = await mkdtemp(join(tmpdir(), "pillion-vsix-"));
try {
  const files = ["dist", "media", "schemas", "README.md"];
  for (const name of files) await cp(join(source, name), join(stage, name), { recursive: true });
  await cp(join(source, "../../LICENSE"), join(stage, "LICENSE"));
  const program = join(stage, "bin", goos === "windows" ? "pillion.exe" : "pillion");
  await cp(binary, program, { dereference: true });
  await chmod(program, 0o755);
  const manifest = JSON.parse(await readFile(join(source, "package.json"), "utf8"));
  await writeFile(join(stage, "package.json"), JSON.stringify({ ...manifest, files: [...files, "LICENSE", "bin"] }));
  await mkdir(dirname(output), { recursive: true });
  await createVSIX({
    cwd: stage,
    packagePath: resolve(output),
    target: `${systems[goos]}-${processors[goarch]}`,
    dependencies: false,
    allowMissingRepository: true,
  });
} finally {
  await rm(stage, { recursive: true, force: true });
}

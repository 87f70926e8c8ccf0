// Bundles the extension, with the licences of the project and of every package in the bundle.
import { buildSync } from "esbuild";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

const { metafile } = buildSync({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
  metafile: true,
});
const packages = new Set(Object.keys(metafile.inputs).flatMap((path) => path.match(/^.*node_modules\/[^/]+/) ?? []));
const notices = [...packages].map((folder) => {
  const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.split("/").pop()}\n\n${readFileSync(`${folder}/${licence}`, "utf8")}`;
});
writeFileSync("dist/notices.txt", notices.join("\n\n"));
copyFileSync("../../LICENSE", "LICENSE");

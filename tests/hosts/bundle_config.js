// Prints the command that a host makes of an unpacked bundle when the person sets no option.
import { readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";

const extensionPath = process.argv[2];
const manifest = JSON.parse(readFileSync(join(extensionPath, "manifest.json"), "utf8"));
const options = { manifest, extensionPath, systemDirs: {}, userConfig: {}, pathSeparator: sep };
console.log(JSON.stringify(await getMcpConfigForManifest(options)));

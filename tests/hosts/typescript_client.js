// Plays one game of each family with the TypeScript SDK, which checks every reply against its output schema.
// Arguments: the server's URL, or its command.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [target, ...args] = process.argv.slice(2);
const client = new Client({ name: "typescript-client", version: "1" });
await client.connect(
  target.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport({ command: target, args, env: { GLEE_HOME: process.env.GLEE_HOME } }),
);

async function call(name, given = {}) {
  const result = await client.callTool({ name, arguments: given });
  if (result.isError) throw new Error(result.content[0].text);
  return result.structuredContent;
}

const { tools } = await client.listTools();
const played = [];
for (const game_family of tools.find((tool) => tool.name === "queue").inputSchema.properties.game_family.enum) {
  let game = (await call("queue", { game_family })).games[0];
  while (game.status !== "finished") game = await call("move", (await call("advise", { game_id: game.game_id })).move);
  played.push(game);
}
await call("stats");
const past = (await call("past_games", { limit: played.length })).games;
const refusal = await client.callTool({ name: "queue", arguments: { game_family: "chess" } });
const rules = await client.readResource({ uri: "glee://rules/bargaining" });
const prompt = await client.getPrompt({ name: "play_for_me" });
await client.close();
console.log(JSON.stringify({ played, past, refusal, rules, prompt }));

// A host for the board: the Apps SDK's own bridge, and a sandboxed frame. Python passes each tool call to the server.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

// What the specification has a host enforce on an app that declares no domains.
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

window.told = [];
window.messages = [];
window.calls = 0;
window.offline = false;

function call(params) {
  window.calls++;
  if (window.offline) throw new Error("Connection lost");
  return window.callTool(params);
}

window.openBoard = async ({ html, input, result, theme, capabilities }) => {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.sandbox = "allow-scripts";
  frame.title = "Board";
  frame.style = "width: 100%; border: 0";
  const bridge = (window.bridge = new AppBridge(null, { name: "test", version: "1" }, capabilities, {
    hostContext: { theme },
  }));
  if (capabilities.serverTools) bridge.oncalltool = call;
  bridge.onupdatemodelcontext = async ({ content }) => (window.told.push(content[0].text), {});
  bridge.onmessage = async ({ content }) => (window.messages.push(content[0].text), {});
  bridge.addEventListener("sizechange", ({ height }) => (frame.style.height = `${height}px`));
  const ready = new Promise((resolve) => bridge.addEventListener("initialized", resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html.replace("<head>", `<head><meta http-equiv="Content-Security-Policy" content="${POLICY}">`);
  await ready;
  await bridge.sendToolInput({ arguments: input });
  await bridge.sendToolResult(result);
};

// The MCP Apps protocol, as far as the board needs it: JSON-RPC over postMessage with the frame's parent.

const APPS_PROTOCOL = "2026-01-26";
const ANSWER_SECONDS = 90;

class McpAppHost {
  /** `handlers` maps the methods that the host may send to functions of their params. */
  constructor(handlers) {
    const builtIn = { ping() {}, "ui/notifications/host-context-changed": applyTheme };
    this.handlers = new Map(Object.entries({ ...builtIn, ...handlers }));
    this.waiting = new Map();
    this.sent = 0;
    addEventListener(
      "message",
      ({ source, data }) => source === parent && data?.jsonrpc === "2.0" && this.receive(data),
    );
  }

  async connect() {
    const { hostCapabilities, hostContext } = await this.request("ui/initialize", {
      appInfo: { name: "glee-board", version: "1" },
      appCapabilities: { availableDisplayModes: ["inline"] },
      protocolVersion: APPS_PROTOCOL,
    });
    this.capabilities = hostCapabilities ?? {};
    applyTheme(hostContext ?? {});
    this.post({ method: "ui/notifications/initialized", params: {} });
    new ResizeObserver(() => {
      const height = Math.ceil(document.body.getBoundingClientRect().height);
      this.post({ method: "ui/notifications/size-changed", params: { height } });
    }).observe(document.body);
  }

  request(method, params) {
    const id = ++this.sent;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => settle({ error: { message: "The host did not answer." } }), ANSWER_SECONDS * 1000);
      const settle = ({ result, error }) => {
        clearTimeout(timer);
        this.waiting.delete(id);
        if (error) reject(new Error(error.message));
        else resolve(result);
      };
      this.waiting.set(id, settle);
      this.post({ id, method, params });
    });
  }

  toolResult(name, args, meta) {
    return this.request("tools/call", { name, arguments: args, ...(meta && { _meta: meta }) });
  }

  receive(message) {
    const { id, method, params } = message;
    if (!method) return this.waiting.get(id)?.(message);
    const handler = this.handlers.get(method);
    handler?.(params ?? {});
    if (id != null)
      this.post(handler ? { id, result: {} } : { id, error: { code: -32601, message: "Method not found" } });
  }

  post(message) {
    parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  }
}

class ToolRefused extends Error {}

/** A tool's reply, or its refusal as an error. Some hosts pass on only the text. */
function replyOf({ isError, structuredContent, content }) {
  const text = (content ?? []).map((block) => block.text ?? "").join(" ");
  if (isError) throw new ToolRefused(text);
  return structuredContent ?? JSON.parse(text);
}

/** Take on the host's theme and typeface. */
function applyTheme({ theme, styles }) {
  const root = document.documentElement;
  if (theme) root.dataset.theme = theme;
  if (styles?.variables?.["--font-sans"]) root.style.setProperty("--font-sans", styles.variables["--font-sans"]);
}

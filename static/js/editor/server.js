// Requests to the server, and the ways in which one can fail.

const TIMEOUT_MS = 20_000;

/** `reason` is "offline", "signed-out" or "refused". It is `final` when the same request can never succeed. */
export class Failure extends Error {
  constructor(reason, message, final = false) {
    super(message);
    Object.assign(this, { reason, final });
  }
}

/** GET, or POST with `fields`. They go as JSON, because a form would rewrite line ends. */
export async function request(url, fields) {
  const body = fields && JSON.stringify(fields);
  // Read each time: signing in again in another tab changes it.
  const token = /(?:^|; )[\w-]*csrf[\w-]*=([^;]+)/.exec(document.cookie)?.[1] ?? "";
  // With HX-Request, a refusal comes as a line of text and not as a page.
  const headers = { "HX-Request": "true", "X-CSRFToken": token, "Content-Type": "application/json" };
  let response, text;
  try {
    const options = { method: body ? "POST" : "GET", body, headers, keepalive: body?.length < 16_000 };
    response = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    text = await response.text();
    if (response.ok) return JSON.parse(text);
  } catch {
    throw new Failure("offline", "The server cannot be reached.");
  }
  const { status } = response;
  const type = response.headers.get("Content-Type") ?? "";
  if (status === 401) throw new Failure("signed-out", "You are signed out. Sign in again in another tab.");
  if (status >= 500 || status === 408 || status === 429) throw new Failure("offline", "The server cannot save just now.");
  const message = type.startsWith("text/plain") ? text : type.includes("json") && JSON.parse(text).detail;
  throw new Failure("refused", message || `The server refused the request (${status}).`, [400, 413].includes(status));
}

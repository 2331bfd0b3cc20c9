// Requests to the server, and the three ways in which one can fail.

const TIMEOUT_MS = 20_000;

/** `reason` is "offline" or "signed-out", which may pass, or "refused", which will not. */
export class Failure extends Error {
  constructor(reason, message) {
    super(message);
    this.reason = reason;
  }
}

/** GET, or POST with a `body`: JSON for an object, because a form would rewrite its line ends. */
export async function request(url, body) {
  const json = body && !(body instanceof FormData) ? JSON.stringify(body) : null;
  // Read each time: signing in again in another tab changes it.
  const token = /(?:^|; )[\w-]*csrf[\w-]*=([^;]+)/.exec(document.cookie)?.[1] ?? "";
  const headers = { "HX-Request": "true", "X-CSRFToken": token, ...(json && { "Content-Type": "application/json" }) };
  let response, text;
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    response = await fetch(url, { method: body ? "POST" : "GET", body: json ?? body, headers, signal, keepalive: json?.length < 16_000 });
    text = await response.text();
    if (response.ok) return JSON.parse(text);
  } catch {
    throw new Failure("offline", "The server cannot be reached.");
  }
  const { status } = response;
  const explained = response.headers.get("Content-Type")?.startsWith("text/plain");
  if (status === 401 || (status === 403 && !explained)) throw new Failure("signed-out", "You are signed out. Sign in again in another tab.");
  if (status >= 500 || status === 408 || status === 429) throw new Failure("offline", "The server cannot save just now.");
  throw new Failure("refused", explained ? text : `The server refused the request (${status}).`);
}

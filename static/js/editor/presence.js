// The socket: it announces new revisions and comments, and shows who else is here and in which block.

import { element } from "./dom.js";

const HEARTBEAT_MS = 25_000;
const GONE_MS = 100_000;
const TONES = ["judge", "good", "info", "warn", "critic"];

export function attachPresence(editor, sync, path) {
  const others = new Map();
  let [socket, said, delay, marks] = [null, undefined, 500, []];

  function connect() {
    socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${path}`);
    socket.addEventListener("open", () => {
      delay = 500;
      say({ again: true });
    });
    socket.addEventListener("message", ({ data }) => {
      const news = JSON.parse(data);
      if (news.stamp) return sync.hear(news.stamp);
      if (news.gone) others.delete(news.id);
      else others.set(news.id, { ...news, at: Date.now() });
      draw();
    });
    socket.addEventListener("close", () => {
      others.clear();
      draw();
      setTimeout(connect, (delay = Math.min(delay * 2, 8000)));
    });
  }

  function say({ again = false } = {}) {
    const block = editor.range?.[0] ?? null;
    if (socket.readyState !== WebSocket.OPEN || (block === said && !again)) return;
    socket.send(JSON.stringify({ block: (said = block) }));
  }

  function draw() {
    for (const mark of marks) mark.remove();
    marks = [];
    const faces = new Map();
    for (const { name, block } of others.values()) {
      const colour = TONES[[...name].reduce((sum, letter) => sum + letter.codePointAt(0), 0) % TONES.length];
      const face = element("span", `editor-face ${colour}`, [...name][0].toUpperCase());
      faces.set(name, Object.assign(face, { title: `${name} is here`, ariaLabel: `${name} is here`, role: "img" }));
      const row = editor.rows.of(editor.doc.blocks[block]);
      const mark = row?.appendChild(element("span", `block-visitor ${colour}`));
      mark?.setAttribute("data-name", name);
      if (mark) marks.push(mark);
    }
    editor.part("people").replaceChildren(...faces.values());
  }

  connect();
  editor.on("render", () => say());
  sync.addEventListener("state", draw);
  setInterval(() => {
    say({ again: true });
    for (const [id, { at }] of others) if (Date.now() - at > GONE_MS) others.delete(id);
    draw();
  }, HEARTBEAT_MS);
}

// Search and selection in a report. Names are only ever set as text.

const MOST_MATCHES = 12;
const MEMBERS_AT_ONCE = 200;
const PAUSE = 300; // milliseconds after a move, before the edges are painted again
const INK = 60;
const FADED = 0.1;

const byId = (id) => document.getElementById(id);
const records = JSON.parse(byId("communities").textContent);
const communities = new Map(records.map((own) => [own.community, own]));

await Bokeh.embed.embed_item(JSON.parse(byId("figure").textContent), "network");
const [page] = Bokeh.documents;
const [plot, source, ties, rings] = ["network", "nodes", "ties", "rings"].map((name) =>
  page.get_model_by_name(name),
);
const nodes = source.data;
const rows = [...nodes.name.keys()]; // in order of falling degree

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const searchable = nodes.name.map(folded);

function item(text, action) {
  const line = document.createElement("li");
  const holder = action ? line.appendChild(document.createElement("button")) : line;
  holder.textContent = text;
  holder.onclick = action;
  return line;
}

// A row of -1 has no position, and so makes a gap in a line.
function pointsAt(picked) {
  return { x: picked.map((row) => nodes.x[row] ?? NaN), y: picked.map((row) => nodes.y[row] ?? NaN) };
}

function listMembers(members, count) {
  const lines = members.slice(0, count).map((row) => item(nodes.name[row], () => goTo(row)));
  if (count < members.length) lines.push(item("more…", () => listMembers(members, 5 * count)));
  byId("members").replaceChildren(...lines);
}

function show(label) {
  const own = communities.get(label);
  byId("overview").hidden = Boolean(own);
  byId("details").hidden = !own;
  const alpha = nodes.alpha.map((_, row) => (!own || nodes.community[row] === label ? 1 : FADED));
  source.data = { ...nodes, alpha };
  ties.data = pointsAt(own?.ties.flatMap((ends) => [...ends, -1]) ?? []);
  rings.data = pointsAt([]);
  if (!own) return;

  const members = rows.filter((row) => nodes.community[row] === label);
  const part = (shown, all) => (shown < all ? `${shown.toLocaleString()} of ` : "") + all.toLocaleString();
  byId("heading").textContent = own.name === String(label) ? `Community ${label}` : own.name;
  byId("description").textContent = own.description ?? "";
  byId("members-heading").textContent = `Members (${part(members.length, own.size)})`;
  listMembers(members, MEMBERS_AT_ONCE);
  byId("bridges-heading").textContent = `Strongest bridges (${part(own.bridges.length, own.n_bridges)})`;
  byId("bridges").replaceChildren(
    ...own.bridges.map(([near, far, other, weight]) => {
      const heaviness = weight === 1 ? "" : `, weight ${+weight.toPrecision(4)}`;
      return item(`${near} – ${far} (community ${other}${heaviness})`, () => show(other));
    }),
  );
}

function pick(row) {
  show(nodes.community[row]);
  rings.data = pointsAt([row]);
}

function goTo(row) {
  pick(row);
  for (const [range, middle] of [[plot.x_range, nodes.x[row]], [plot.y_range, nodes.y[row]]]) {
    if (middle < range.start || middle > range.end) {
      const half = (range.end - range.start) / 2;
      range.setv({ start: middle - half, end: middle + half });
    }
  }
}

function matches() {
  const wanted = folded(byId("search").value.trim());
  const found = wanted ? rows.filter((row) => searchable[row].includes(wanted)) : [];
  return found.sort((a, b) => (searchable[b] === wanted) - (searchable[a] === wanted));
}

byId("search").oninput = ({ target }) => {
  const found = matches().slice(0, MOST_MATCHES);
  const lines = found.map((row) => item(nodes.name[row], () => goTo(row)));
  if (target.value.trim() && !lines.length) lines.push(item("No node has that name."));
  byId("matches").replaceChildren(...lines);
  rings.data = pointsAt(found);
};
byId("search").onkeydown = ({ key }) => key === "Enter" && matches().slice(0, 1).forEach(goTo);
byId("back").onclick = () => show(null);
for (const line of document.querySelectorAll("[data-community]")) {
  line.onclick = () => {
    show(Number(line.dataset.community));
    byId("network").scrollIntoView({ block: "nearest" });
  };
}

document.addEventListener("network-tap", ({ detail: { x, y } }) => {
  const distance = (row) => Math.hypot(nodes.x[row] - x, nodes.y[row] - y);
  const nearest = rows.reduce((best, row) => (distance(row) < distance(best) ? row : best));
  const pixels = (distance(nearest) * plot.inner_width) / (plot.x_range.end - plot.x_range.start);
  if (pixels < 8 + nodes.size[nearest] / 2) pick(nearest);
  else show(null);
});

const { x0, y0, x1, y1, width } = page.get_model_by_name("edges").data;
const allLength = width.reduce((sum, _, i) => sum + Math.hypot(x1[i] - x0[i], y1[i] - y0[i]), 0);

let fullWidth;

// Edges are fainter the more ink they would spend, and darker as the view closes in.
function paintEdges() {
  const [across, down] = [plot.x_range, plot.y_range].map(({ start, end }) => end - start);
  fullWidth ??= across;
  const [left, top] = [plot.x_range.start, plot.y_range.end];
  const canvas = document.createElement("canvas");
  canvas.width = plot.inner_width * devicePixelRatio;
  canvas.height = plot.inner_height * devicePixelRatio;
  const [scaleX, scaleY] = [canvas.width / across, canvas.height / down];
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  pen.globalAlpha = Math.min(Math.max((INK * fullWidth ** 2) / across / allLength, 0.01), 0.35);
  for (const [sign, ink] of [[1, "#666"], [-1, "#cc1a1a"]]) {
    pen.strokeStyle = ink;
    width.forEach((own, i) => {
      if (sign * own <= 0) return;
      pen.lineWidth = sign * own;
      pen.beginPath();
      pen.moveTo((x0[i] - left) * scaleX, (top - y0[i]) * scaleY);
      pen.lineTo((x1[i] - left) * scaleX, (top - y1[i]) * scaleY);
      pen.stroke();
    });
  }
  const url = canvas.toDataURL();
  page.get_model_by_name("image").data = { url: [url], x: [left], y: [top], w: [across], h: [down] };
}

let timer;
function paintSoon() {
  clearTimeout(timer);
  timer = setTimeout(paintEdges, PAUSE);
}
for (const range of [plot.x_range, plot.y_range]) range.change.connect(paintSoon);
if (!page.is_idle) await new Promise((done) => page.idle.connect(done));
paintEdges();
document.body.dataset.ready = "true";

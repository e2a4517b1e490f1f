"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const [canvas, chooser, legend, detail] = ["map", "column", "legend", "detail"].map((id) => document.getElementById(id));
// Okabe and Ito's palette. Beyond it a mark is added, so that no two values differ by a doubtful hue alone.
const COLOURS = ["#56b4e9", "#e69f00", "#009e73", "#d55e00", "#0072b2", "#f0e442", "#cc79a7"];
const UNSET = -1, MOST_STYLES = 3 * COLOURS.length, LABEL = 18, GAP = 10;
let cells = [], labels = [], size = 0, lit = null;

function paint(context, x, y, side, style) {
  context.fillStyle = style === UNSET ? "#d9d9d9" : style >= MOST_STYLES ? "#333" : COLOURS[style % COLOURS.length];
  context.fillRect(x, y, side, side);
  const mark = style < MOST_STYLES ? Math.floor(style / COLOURS.length) : 0;
  context.fillStyle = "#000";
  if (mark === 1) context.fillRect(x + side / 3, y + side / 3, side / 3, side / 3);
  if (mark === 2) context.fillRect(x, y + side * 0.4, side, side / 5);
}

// A cabinet is a stack of chassis, a chassis a row of blades, and a blade a column of nodes.
function layOut() {
  const width = canvas.parentElement.clientWidth, cabinets = new Map(), loose = [];
  data.hosts.forEach((_, host) => {
    const parts = /^(c(\d+)-(\d+))c(\d)s(\d\d?)n(\d)$/.exec(data.cnames[host] || "");
    if (!parts) return loose.push(host);
    if (!cabinets.has(parts[1])) cabinets.set(parts[1], { name: parts[1], order: parts[3] * 1000 + +parts[2], nodes: [] });
    cabinets.get(parts[1]).nodes.push([host, +parts[4], +parts[5], +parts[6]]);
  });
  const nodes = [...cabinets.values()].flatMap((cabinet) => cabinet.nodes);
  const most = (part, least) => nodes.reduce((found, node) => Math.max(found, node[part] + 1), least);
  const chassis = most(1, 1), blades = most(2, 16), perBlade = most(3, 4);
  size = Math.max(5, Math.min(22, Math.floor(Math.sqrt((width * 480) / data.hosts.length))));
  const wide = blades * size + GAP, high = LABEL + chassis * (perBlade * size + 3) + GAP / 2;
  const across = Math.max(1, Math.floor(width / wide));
  cells = [];
  labels = [];
  [...cabinets.values()].sort((one, other) => one.order - other.order).forEach((cabinet, at) => {
    const x = (at % across) * wide, y = Math.floor(at / across) * high + LABEL;
    labels.push([cabinet.name, x, y - 4]);
    for (const [host, box, blade, node] of cabinet.nodes) cells[host] = [x + blade * size, y + box * (perBlade * size + 3) + node * size];
  });
  const top = Math.ceil(cabinets.size / across) * high + LABEL, perRow = Math.max(1, Math.floor(width / size));
  if (loose.length) labels.push([cabinets.size ? "other hosts" : "hosts", 0, top - 4]);
  loose.forEach((host, at) => (cells[host] = [(at % perRow) * size, top + Math.floor(at / perRow) * size]));
  const height = top + Math.ceil(loose.length / perRow) * size;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
}

function showLegend(rows) {
  legend.replaceChildren(...rows.map(([text, count, style]) => {
    const item = document.createElement("li"), swatch = Object.assign(document.createElement("canvas"), { width: 15, height: 15 });
    paint(swatch.getContext("2d"), 0, 0, 15, style);
    item.append(swatch, `${text} (${count.toLocaleString("en")})`);
    return item;
  }));
}

function draw() {
  const [, texts, codes] = data.columns[chooser.selectedIndex], counts = texts.map(() => 0), styles = texts.map(() => UNSET);
  codes.forEach((code) => counts[code]++);
  const ranked = [...texts.keys()].filter((code) => texts[code]).sort((one, other) => counts[other] - counts[one]);
  ranked.forEach((code, rank) => (styles[code] = rank));
  const others = ranked.slice(MOST_STYLES).reduce((sum, code) => sum + counts[code], 0);
  const rows = ranked.slice(0, MOST_STYLES).map((code) => [texts[code], counts[code], styles[code]]);
  showLegend([...rows, ["other values", others, MOST_STYLES], ["not set", counts[texts.indexOf("")], UNSET]].filter((row) => row[1]));
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "11px system-ui, sans-serif";
  labels.forEach((label) => context.fillText(...label));
  cells.forEach(([x, y], host) => {
    context.globalAlpha = !lit || lit.has(host) ? 1 : 0.18;
    paint(context, x, y, size - 1, styles[codes[host]]);
    if (lit && lit.has(host) && size > 7) context.strokeRect(x + 0.5, y + 0.5, size - 2, size - 2);
  });
  canvas.dataset.drawn = cells.length;
  canvas.dataset.lit = lit ? lit.size : 0;
}

data.columns.forEach(([label]) => chooser.add(new Option(label)));
chooser.addEventListener("change", draw);
const buttons = [...document.querySelectorAll(".finding")];
buttons.forEach((button, at) => button.addEventListener("click", () => {
  const chosen = button.getAttribute("aria-pressed") !== "true";
  buttons.forEach((other) => other.setAttribute("aria-pressed", chosen && other === button));
  lit = chosen && data.findings[at].length ? new Set(data.findings[at]) : null;
  draw();
}));
canvas.addEventListener("mousemove", ({ offsetX, offsetY }) => {
  const host = cells.findIndex(([x, y]) => offsetX >= x && offsetX < x + size && offsetY >= y && offsetY < y + size);
  if (host < 0) return;
  const values = data.columns.map(([label, texts, codes]) => texts[codes[host]] && `${label} ${texts[codes[host]]}`);
  detail.textContent = [data.hosts[host], data.cnames[host], ...values].filter(Boolean).join(" · ");
});
const refresh = () => (layOut(), draw());
addEventListener("resize", refresh);
refresh();

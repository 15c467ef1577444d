/** Draws control-flow graphs. It is loaded when first needed, for the size of the layout library. */

import { graphlib, layout } from "@dagrejs/dagre";
import type { ControlFlow } from "terrace";

import { element } from "./dom.js";

/** The layout runs on the page's thread, so it is given only so many blocks and edges, for all functions together. */
const MOST_PARTS = 400;
const MOST_LINES = 10;
const MOST_COLUMNS = 52;
/** In pixels, for a monospaced font of 11. */
const [COLUMN, LINE, PADDING] = [6.65, 15, 8];

interface Point {
  x: number;
  y: number;
}

function shape(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** A long block keeps its start and its terminator. */
function abridge(text: string, isEntry: boolean): string[] {
  const lines = [...(isEntry ? ["entry:"] : []), ...text.trim().split("\n")].map((line) =>
    line.trim().replace(/\s+\/\/ .*pred.*$/, ""),
  );
  const hidden = lines.length - MOST_LINES + 1;
  const kept = hidden > 1 ? lines.toSpliced(MOST_LINES - 3, hidden, `… ${hidden} more lines`) : lines;
  return kept.map((line) => (line.length > MOST_COLUMNS ? `${line.slice(0, MOST_COLUMNS - 1)}…` : line));
}

/** A line through the points, with its corners rounded. */
function curve(points: Point[]): string {
  const bends = points
    .slice(1, -1)
    .map(({ x, y }, index) => `Q${x},${y} ${(x + points[index + 2].x) / 2},${(y + points[index + 2].y) / 2}`);
  const [start, end] = [points[0], points[points.length - 1]];
  return `M${start.x},${start.y} ${bends.join(" ")} L${end.x},${end.y}`;
}

function drawing({ name, blocks, edges }: ControlFlow, arrow: string): SVGElement {
  const graph = new graphlib.Graph({ multigraph: true }).setGraph({
    ranksep: 34,
    nodesep: 28,
    marginx: 12,
    marginy: 8,
  });
  const texts = blocks.map(({ text }, index) => abridge(text, index === 0));
  texts.forEach((lines, index) => {
    const width = Math.max(...lines.map((line) => line.length)) * COLUMN + 2 * PADDING;
    graph.setNode(String(index), { width, height: lines.length * LINE + 2 * PADDING });
  });
  edges.forEach(({ from, to }, index) => graph.setEdge(String(from), String(to), {}, String(index)));
  layout(graph);

  const boxes = texts.map((lines, index) => {
    const { x, y, width, height } = graph.node(String(index));
    const rows = lines.map((line, row) =>
      shape("text", { x: PADDING, y: PADDING + 11 + row * LINE, class: row === 0 ? "label" : "" }, line),
    );
    const place = { class: "block", transform: `translate(${x - width / 2} ${y - height / 2})` };
    return shape("g", place, shape("title", {}, blocks[index].text), shape("rect", { width, height, rx: 5 }), ...rows);
  });
  const routes: Point[][] = edges.map(
    ({ from, to }, index) => graph.edge(String(from), String(to), String(index)).points,
  );
  const arrows = edges.map(({ from, to }, index) => {
    const goesBack = graph.node(String(to)).y <= graph.node(String(from)).y;
    return shape("path", {
      class: goesBack ? "edge back" : "edge",
      d: curve(routes[index]),
      "marker-end": `url(#${arrow})`,
    });
  });
  const head = { id: arrow, viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" };
  const { width = 0, height = 0 } = graph.graph();
  const frame = {
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "aria-label": `${blocks.length} blocks and ${edges.length} edges of @${name}`,
  };
  const svg = shape("svg", frame, shape("marker", head, shape("path", { d: "M0,0 L8,4 L0,8 Z" })), ...arrows, ...boxes);
  // It shrinks to fit, but stays legible.
  svg.style.minWidth = `${0.7 * width}px`;
  return svg;
}

export function drawGraphs(functions: ControlFlow[]): HTMLElement[] {
  let room = MOST_PARTS;
  return functions.map((flow, index) => {
    const parts = flow.blocks.length + flow.edges.length;
    const fits = parts <= room;
    if (fits) room -= parts;
    const body = fits
      ? drawing(flow, `arrow-${index}`)
      : element("p", "caption", `There is no room to draw its ${flow.blocks.length} blocks.`);
    return element("figure", "", element("figcaption", "", `@${flow.name}`), body);
  });
}

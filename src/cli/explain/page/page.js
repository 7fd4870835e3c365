/**
 * Cells are numbered in reading order from 0, and symbols from 1.
 * @typedef {number[]} Fact A cell, a symbol and, in a link, 1 if it holds.
 * @typedef {[string, Fact[]]} Line An indented sentence, with the facts of its link. The last follows from the others.
 * @typedef {{technique: string, rating: string, text: string, houses: string[], cells: number[], symbols: number[],
 *   placed: Fact[], removed: Fact[], lines: Line[]}} Step
 * @typedef {{givens: number[], homes: string[][], candidates: number[][], steps: Step[]}} Board
 * @typedef {{box: number[] | null, names: string[], blanks: string, givens: string, cells: string, symbols: string,
 *   techniques: string}} Fills Base64 of little-endian arrays. The last three have an item for each cell that is filled.
 * @typedef {{side: number, labels: string[], board?: Board, map?: Fills}} Solve
 * @typedef {{last: number, first: number, show: (at: number) => void, zoom: (factor: number) => void}} View
 */

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const say = (/** @type {string} */ id, /** @type {string} */ text) => (byId(id).textContent = text);
const clamp = (/** @type {number} */ value, /** @type {number} */ least, /** @type {number} */ most) =>
  Math.max(least, Math.min(most, value));

/** @param {Element} parent @param {string} tag @param {Record<string, string | number>} attributes */
function draw(parent, tag, attributes, text = "") {
  const shape = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
  shape.textContent = text;
  return shape;
}

/** Fills a list with buttons. @param {string} id @param {string[]} texts @param {(at: number) => void} choose */
function list(id, texts, choose) {
  byId(id).replaceChildren();
  texts.forEach((text, at) => {
    const button = byId(id).appendChild(document.createElement("button"));
    button.textContent = text.trimStart();
    button.style.paddingLeft = id === "links" ? `${1 + text.search(/\S/) / 2}em` : "";
    button.onclick = () => choose(at);
  });
}

/** Marks one button of a list, and scrolls only the list to it. @param {string} id @param {number} at */
function mark(id, at) {
  const parent = byId(id);
  const button = /** @type {HTMLElement | undefined} */ (parent.children[at]);
  parent.querySelector("[aria-current]")?.removeAttribute("aria-current");
  if (!button) return;
  button.setAttribute("aria-current", "true");
  parent.scrollTop = clamp(parent.scrollTop, button.offsetTop + button.offsetHeight - parent.clientHeight, button.offsetTop);
}

/** The grid with its candidates, as it stands before each step. @param {Solve} solve @param {Board} board @returns {View} */
function boardView({ side, labels }, { givens, homes, candidates, steps }) {
  const across = Math.ceil(Math.sqrt(side));
  const [pitch, margin] = [20, 7 * across];
  const size = across * pitch + 6;
  const svg = draw(byId("view"), "svg", { viewBox: `${-margin} ${-margin} ${side * size + margin + 2} ${side * size + margin + 2}` });
  const corner = (/** @type {number} */ cell) => [(cell % side) * size, Math.floor(cell / side) * size];
  const spot = (/** @type {Fact} */ [cell, symbol]) =>
    [(symbol - 1) % across, Math.floor((symbol - 1) / across)].map((at, axis) => corner(cell)[axis] + 3 + (at + 0.5) * pitch);
  const area = (/** @type {number} */ cell) => homes[cell].find((house) => /^[bj]/.test(house));
  const font = labels.some((label) => label.length > 1) ? 11 : 14;
  // A large grid starts close enough to read, and the view follows what each step changes.
  let [scale, focus] = [Math.max(1, (side * across) / 64), 0];

  function zoom(factor = 1) {
    scale = clamp(scale * factor, 1, 16);
    svg.setAttribute("style", `width: ${100 * scale}%`);
    const [x, y] = corner(focus).map((edge) => ((edge + size / 2) / (side * size) * scale - 0.5) * byId("view").clientWidth);
    byId("view").scrollTo(x, y);
  }

  /** @param {number} at */
  function replay(at) {
    const [values, left] = [[...givens], candidates.map((symbols) => new Set(symbols))];
    for (const { placed, removed } of steps.slice(0, at)) {
      for (const [cell, symbol] of removed) left[cell].delete(symbol);
      for (const [cell, symbol] of placed) {
        values[cell] = symbol;
        left[cell].clear();
        left.forEach((symbols, peer) => symbols.has(symbol) && homes[peer].some((it) => homes[cell].includes(it)) && symbols.delete(symbol));
      }
    }
    return { values, left };
  }

  /** @param {string[]} lit */
  function drawCells(lit) {
    let edges = `M0 0H${side * size}V${side * size}H0Z`;
    homes.forEach((houses, cell) => {
      const [x, y] = corner(cell);
      const tint = houses.some((it) => lit.includes(it)) ? "house" : houses.some((it) => /^[dw]/.test(it)) ? "extra" : "";
      draw(svg, "rect", { x, y, width: size, height: size, class: `cell ${tint}` });
      if (x > 0 && area(cell) !== area(cell - 1)) edges += `M${x} ${y}v${size}`;
      if (y > 0 && area(cell) !== area(cell - side)) edges += `M${x} ${y}h${size}`;
    });
    draw(svg, "path", { d: edges, class: "edge" });
    for (let line = 0; line < side; line++) {
      const [along, outside, height] = [(line + 0.5) * size, -margin / 2 - 1, margin * 0.55];
      draw(svg, "text", { x: along, y: outside, "font-size": height }, `c${line + 1}`);
      draw(svg, "text", { x: outside, y: along, "font-size": side > 9 ? height * 0.85 : height }, `r${line + 1}`);
    }
  }

  /** A curve that bends into the grid, and stops short of both candidates. @param {Fact} from @param {Fact} to @param {string} look */
  function drawArrow(from, to, look) {
    const [[x, y], [u, v]] = [spot(from), spot(to)];
    const middle = (side * size) / 2;
    const inwards = (v - y) * (middle - x) > (u - x) * (middle - y) ? 1 : -1;
    const bend = inwards * (from[0] === to[0] ? 0.9 : 0.12);
    const [p, q] = [(x + u) / 2 + (v - y) * bend, (y + v) / 2 - (u - x) * bend];
    const rim = (/** @type {number} */ a, /** @type {number} */ b) =>
      [a, b].map((at, axis) => at + (([p, q][axis] - at) * pitch) / 2 / Math.hypot(p - a, q - b));
    draw(svg, "path", { d: `M${rim(x, y)}Q${p},${q} ${rim(u, v)}`, class: `arrow ${to[2] ? "" : "weak"} ${look}` });
  }

  /** @param {number} at @param {number} chosen The line of a link to single out, or -1. */
  function drawStep(at, chosen) {
    const { values, left } = replay(at);
    const { houses = [], cells = [], symbols = [], placed = [], removed = [], lines = [] } = steps[at] ?? {};
    svg.replaceChildren();
    const head = draw(svg, "marker", { id: "head", viewBox: "0 -4 8 8", refX: 7, markerWidth: 5, markerHeight: 5, orient: "auto" });
    draw(head, "path", { d: "M0 -4L8 0L0 4Z" });
    drawCells(houses);
    // A link inside a nested chain is drawn only when it is chosen.
    const links = lines.map(([text, facts], line) => (line === chosen || text.search(/\S/) === 2 ? facts : []));
    const ring = (/** @type {Fact} */ fact, /** @type {string} */ look) =>
      draw(svg, "circle", { cx: spot(fact)[0], cy: spot(fact)[1], r: pitch / 2 - 1, class: look });
    const deciding = lines.length ? [] : cells.flatMap((cell) => symbols.filter((it) => left[cell].has(it)).map((it) => [cell, it]));
    for (const fact of deciding) ring(fact, "deciding");
    for (const fact of [...links.flat().sort((a, b) => a[2] - b[2]), ...(links[chosen] ?? [])]) ring(fact, fact[2] ? "holds" : "fails");
    for (const [x, y] of placed.map(spot)) draw(svg, "rect", { x: x - pitch / 2, y: y - pitch / 2, width: pitch, height: pitch, class: "placed" });
    links.forEach((facts, line) => {
      const look = links[chosen]?.length && line !== chosen ? "faint" : "";
      for (const from of facts.slice(0, -1)) drawArrow(from, facts[facts.length - 1], look);
    });
    for (const [x, y] of removed.map(spot)) draw(svg, "path", { d: `M${x - 8} ${y - 8}l16 16m0 -16l-16 16`, class: "removed" });
    values.forEach((value, cell) => {
      const [x, y] = corner(cell).map((edge) => edge + size / 2);
      if (value) draw(svg, "text", { x, y, "font-size": size * 0.56, class: givens[cell] ? "given" : "solved" }, labels[value - 1]);
      for (const symbol of left[cell]) {
        const [x, y] = spot([cell, symbol]);
        draw(svg, "text", { x, y, "font-size": font, class: "candidate" }, labels[symbol - 1]);
      }
    });
    mark("links", chosen);
  }

  list("steps", [...steps.map((step, at) => `${at + 1}. ${step.technique} (${step.rating})`), "End"], go);
  say("key", "A ring decides, a square is placed and a cross is removed. In a chain, a solid arrow and ring say that a " +
    "candidate holds, and dashed ones that it does not. Choose a link to single it out.");
  return {
    first: 0,
    last: steps.length,
    show(at) {
      const step = steps[at];
      say("heading", step ? `Step ${at + 1} of ${steps.length}: ${step.technique}, rated ${step.rating}` : "End");
      say("reason", step?.text ?? page.ending);
      list("links", step?.lines.map(([text]) => text) ?? [], (line) => drawStep(at, line));
      mark("steps", at);
      drawStep(at, -1);
      focus = (step?.placed[0] ?? step?.removed[0])?.[0] ?? focus;
      zoom();
    },
    zoom,
  };
}

/** The cells, coloured by when they are filled. @param {Solve} solve @param {Fills} map @returns {View} */
function mapView({ side, labels }, map) {
  const bytes = (/** @type {string} */ base64) => {
    const text = atob(base64);
    const decoded = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) decoded[at] = text.charCodeAt(at);
    return decoded;
  };
  const [blanks, techniques, cells] = [bytes(map.blanks), bytes(map.techniques), new Uint32Array(bytes(map.cells).buffer)];
  const [givens, symbols] = [map.givens, map.symbols].map((base64) => new Uint16Array(bytes(base64).buffer));
  // For each cell, its place in the order from 1, or 0 if it is never filled.
  const order = new Uint32Array(side * side);
  cells.forEach((cell, at) => (order[cell] = at + 1));
  const canvas = byId("view").appendChild(document.createElement("canvas"));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  // Pixels as ABGR. Fills run from light orange to dark blue, so that lightness alone tells their order.
  const [given, blank] = [0xffffffff, 0xffb4b4b4];
  const ramp = Uint32Array.from({ length: 256 }, (_, at) => 0xff000000 | ((60 + at * 0.35) << 16) | ((190 - at * 0.55) << 8) | (255 - at * 0.9));
  let [filled, left, top, span, isDue] = [0, 0, 0, side, false];

  function paint() {
    const width = (canvas.width = canvas.height = Math.round(canvas.clientWidth * Math.min(devicePixelRatio, 2)));
    const [image, pitch] = [pen.createImageData(width, width), width / span];
    const pixels = new Uint32Array(image.data.buffer);
    for (let y = 0; y < width; y++) {
      const row = Math.floor(top + y / pitch) * side;
      for (let x = 0; x < width; x++) {
        const cell = row + Math.floor(left + x / pitch);
        const unfilled = (blanks[cell >> 3] >> (cell & 7)) & 1 ? blank : given;
        pixels[y * width + x] = order[cell] && order[cell] <= filled ? ramp[Math.floor((255 * order[cell]) / cells.length)] : unfilled;
      }
    }
    pen.putImageData(image, 0, 0);
    const [rows, cols] = map.box ?? [side, side];
    for (let line = 0; line < side; line++) {
      for (const [start, period, isRow] of [[top, rows, 1], [left, cols, 0]]) {
        const [at, isEdge] = [Math.round((line - start) * pitch), line % period === 0];
        pen.fillStyle = isEdge ? "#1c2330" : "#0002";
        if (pitch * (isEdge ? period / 4 : 1) >= 8) pen.fillRect(isRow ? 0 : at, isRow ? at : 0, isRow ? width : 1, isRow ? 1 : width);
      }
    }
    Object.assign(pen, { font: `${pitch * 0.36}px system-ui`, textAlign: "center", textBaseline: "middle" });
    for (let row = Math.floor(top); pitch >= 22 && row < top + span; row++) {
      for (let col = Math.floor(left); col < left + span; col++) {
        const at = order[row * side + col];
        const symbol = at && at <= filled ? symbols[at - 1] : givens[row * side + col];
        pen.fillStyle = at > cells.length / 2 ? "#fff" : "#111";
        if (symbol) pen.fillText(labels[symbol - 1], (col + 0.5 - left) * pitch, (row + 0.5 - top) * pitch);
      }
    }
    const range = (/** @type {number} */ start) => `${Math.floor(start) + 1} to ${Math.ceil(start + span - 1e-6)}`;
    say("key", `Rows ${range(top)}, columns ${range(left)}. Givens are white and blanks grey. Cells that are filled early ` +
      "are light orange, and late ones dark blue. Drag to move, and scroll or use + and − to zoom.");
    isDue = false;
  }

  /** Zooms about a point, and then moves. All are fractions of the canvas. */
  function move(factor = 1, x = 0.5, y = 0.5, right = 0, down = 0) {
    const next = clamp(span / factor, 8, side);
    left = clamp(left + (span - next) * x - right * span, 0, side - next);
    top = clamp(top + (span - next) * y - down * span, 0, side - next);
    span = next;
    if (!isDue) requestAnimationFrame(paint);
    isDue = true;
  }

  const share = (/** @type {number} */ pixels) => pixels / canvas.clientWidth;
  canvas.onwheel = (event) => {
    event.preventDefault();
    move(2 ** (-event.deltaY / 300), share(event.offsetX), share(event.offsetY));
  };
  canvas.onpointermove = (event) => event.buttons && move(1, 0, 0, share(event.movementX), share(event.movementY));
  addEventListener("resize", () => move());
  return {
    first: cells.length,
    last: cells.length,
    show(at) {
      const cell = cells[at - 1];
      say("heading", `${at.toLocaleString("en")} of ${cells.length.toLocaleString("en")} cells filled`);
      say("reason", at ? `The latest is ${labels[symbols[at - 1] - 1]} in r${Math.floor(cell / side) + 1}c${(cell % side) + 1}. ` +
        `The hardest technique since the one before: ${map.names[techniques[at - 1]]}.` : "");
      filled = at;
      move();
    },
    zoom: move,
  };
}

/** @type {{title: string, ending: string, solve: Solve | null}} */
const page = JSON.parse(byId("data").textContent);
const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const { solve } = page;
const view = solve?.board ? boardView(solve, solve.board) : solve?.map && mapView(solve, solve.map);

/** @param {number} wanted */
function go(wanted) {
  if (!view) return;
  const at = clamp(wanted, 0, view.last);
  slider.value = String(at);
  byId("previous").toggleAttribute("disabled", at === 0);
  byId("next").toggleAttribute("disabled", at === view.last);
  view.show(at);
}

document.title = say("title", page.title);
say("ending", page.ending);
if (view) {
  byId("solve").hidden = false;
  slider.max = String(view.last);
  slider.oninput = () => go(slider.valueAsNumber);
  byId("previous").onclick = () => go(slider.valueAsNumber - 1);
  byId("next").onclick = () => go(slider.valueAsNumber + 1);
  byId("in").onclick = () => view.zoom(2);
  byId("out").onclick = () => view.zoom(0.5);
  addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!by || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(slider.valueAsNumber + by);
  });
  // An address that ends in #12 opens at step 12.
  go(/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) - 1 : view.first);
}

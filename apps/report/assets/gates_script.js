// The interactive part of gates.html. Only the columns in view are drawn, so length costs nothing.
"use strict";

const find = (selector) => document.querySelector(selector);
const { tokens, separator, layers } = JSON.parse(find("#gates").dataset.inspection);
const [map, canvas] = [find("#map"), find("#map canvas")];
const layout = { left: 62, words: 76, strip: 11, gap: 8, column: 16 };

const layer = () => layers[find("#layer").value];
const quantities = () => Object.keys(layer().values);
const quantity = () => find("#quantity").value;
const unit = () => Number(find("#unit").value);
const style = (name) => getComputedStyle(document.body).getPropertyValue(name).trim();

// The inverse of `pack` in inspect_pages.cpp.
function valueAt(name, step, number) {
  const { limit, letters } = layer().values[name];
  const at = 2 * (step * layer().hidden + number);
  const level = (letters.charCodeAt(at) - 63) * 64 + letters.charCodeAt(at + 1) - 63;
  return Math.sinh((level / 2047 - 1) * limit);
}

// Gates have their natural range. Other values are shown against the layer's largest.
function painter(name, strength = 1) {
  const [above, below] = [style("--tint"), style("--warm")];
  const limit = layer().values[name].is_share ? Math.asinh(1) : layer().values[name].limit;
  return (value) =>
    `rgb(${value < 0 ? below : above} / ${(strength * Math.abs(Math.asinh(value))) / limit})`;
}

function rowHeight() {
  return Math.min(12, Math.max(1, Math.floor(300 / layer().hidden)));
}
const stripsTop = () => layout.words;
const unitsTop = () => layout.words + (quantities().length + 1) * layout.strip + layout.gap;

function drawColumn(pen, step, x, paints) {
  const { first, order, gradient, steepest } = layer();
  const width = layout.column - 1;
  pen.save();
  pen.translate(x + layout.column / 2, layout.words - 4);
  pen.rotate(-Math.PI / 2);
  pen.fillStyle = paints.ink;
  pen.fillText(tokens[first + step], 0, 0, layout.words - 6);
  pen.restore();
  quantities().forEach((name, row) => {
    pen.fillStyle = paints[name](valueAt(name, step, unit()));
    pen.fillRect(x, stripsTop() + row * layout.strip, width, layout.strip - 1);
  });
  pen.fillStyle = paints.ink; // over six powers of ten
  pen.globalAlpha = Math.max(0, 1 + Math.log10(gradient[step] / steepest) / 6) || 0;
  pen.fillRect(x, stripsTop() + quantities().length * layout.strip, width, layout.strip - 1);
  pen.globalAlpha = 1;
  const [name, top, height] = [quantity(), unitsTop(), rowHeight()];
  order.forEach((number, row) => {
    pen.fillStyle = paints[name](valueAt(name, step, number));
    pen.fillRect(x, top + row * height, width, height);
  });
}

function drawMargin(pen, width, height) {
  pen.clearRect(0, 0, layout.left, height);
  pen.fillStyle = pen.strokeStyle = style("--ink");
  pen.textAlign = "right";
  [...quantities().map((name) => `unit's ${name}`), "gradient"].forEach((label, row) =>
    pen.fillText(label, layout.left - 5, stripsTop() + (row + 0.5) * layout.strip),
  );
  pen.fillText(`every ${quantity()},`, layout.left - 5, unitsTop() + 20);
  pen.fillText("by effect", layout.left - 5, unitsTop() + 33);
  const chosen = unitsTop() + layer().order.indexOf(unit()) * rowHeight();
  pen.strokeRect(layout.left - 2.5, chosen - 0.5, width, rowHeight() + 1);
}

function drawMap() {
  const { steps, hidden } = layer();
  const [width, height] = [map.clientWidth, unitsTop() + hidden * rowHeight() + 2];
  layout.column = Math.max(16, Math.min(48, Math.floor((width - layout.left) / steps)));
  map.firstElementChild.style.width = `${layout.left + steps * layout.column}px`;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle" });
  const paints = Object.fromEntries(quantities().map((name) => [name, painter(name)]));
  paints.ink = style("--ink");
  for (let step = Math.floor(Math.max(map.scrollLeft, 0) / layout.column); step < steps; ++step) {
    const x = layout.left + step * layout.column - map.scrollLeft;
    if (x > width) break;
    drawColumn(pen, step, x, paints);
  }
  drawMargin(pen, Math.min(width, steps * layout.column + 3), height);
}

function showUnit() {
  find("#text-title").textContent = `The text, by ${quantity()} of unit ${unit()}`;
  const paint = painter(quantity(), 0.75);
  [...find("#text").children].forEach((word, step) => {
    word.style.background = paint(valueAt(quantity(), step, unit()));
  });
  for (const button of document.querySelectorAll("#ranking button")) {
    button.setAttribute("aria-pressed", Number(button.textContent) === unit());
  }
  drawMap();
}

function pick(number) {
  find("#unit").value = number;
  showUnit();
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function readOut(step, number) {
  const values = quantities().map((name) => `${name} ${valueAt(name, step, number).toFixed(3)}`);
  find("#readout").textContent =
    `Token ${step + 1}, “${tokens[layer().first + step]}”, unit ${number}: ${values.join(", ")}; ` +
    `gradient ${layer().gradient[step].toExponential(1)}`;
}

function showLayer() {
  const { order, effect, memory, first, steps } = layer();
  find("#unit").replaceChildren(...effect.map((_, number) => new Option(number, number)));
  const shown = quantities().includes(quantity()) ? quantity() : "h";
  const option = (name) => new Option(`${name}, ${layer().values[name].meaning}`, name);
  find("#quantity").replaceChildren(...quantities().map(option));
  find("#quantity").value = shown;
  const cell = (text) => element("td", { className: "number" }, text);
  const row = (number) => {
    const button = element("button", { type: "button", onclick: () => pick(number) }, number);
    const cells = [cell(effect[number].toPrecision(3)), cell(memory[number].toFixed(1))];
    return element("tr", {}, element("td", {}, button), ...cells);
  };
  find("#ranking tbody").replaceChildren(...order.map(row));
  find("#text").replaceChildren();
  tokens.slice(first, first + steps).forEach((token, step) => {
    const onclick = () => {
      map.scrollLeft = step * layout.column - map.clientWidth / 2;
      readOut(step, unit());
    };
    find("#text").append(element("span", { onclick }, token), token === "↵" ? "\n" : separator);
  });
  pick(order[0]);
}

function pointedAt(event) {
  const step = Math.floor((event.offsetX - layout.left + map.scrollLeft) / layout.column);
  const row = Math.floor((event.offsetY - unitsTop()) / rowHeight());
  const isInside = event.offsetX >= layout.left && step < layer().steps;
  return isInside ? [step, layer().order[row] ?? unit()] : null;
}

find("#text").classList.toggle("characters", separator === "");
layers.forEach((each, number) => {
  const size = (index) => Math.abs(each.effect[index]);
  each.order = [...each.effect.keys()].sort((a, b) => size(b) - size(a));
  each.steepest = each.gradient.reduce((a, b) => Math.max(a, b));
  find("#layer").add(new Option(each.name, number));
});
find("#layer").onchange = showLayer;
find("#quantity").onchange = find("#unit").onchange = showUnit;
map.onscroll = window.onresize = drawMap;
matchMedia("(prefers-color-scheme: dark)").onchange = showUnit;
canvas.onmousemove = (event) => pointedAt(event) && readOut(...pointedAt(event));
canvas.onclick = (event) => pointedAt(event) && pick(pointedAt(event)[1]);
showLayer();

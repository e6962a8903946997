// Words reach the page only as text nodes, so no name or reply in a record is read as markup.
const SVG = "http://www.w3.org/2000/svg";
const FRAME_MS = 1100;
const element = (id) => document.getElementById(id);

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const story = await unpack(element("story").textContent);
const viewButtons = [...element("views").children];
const last = story.views[0].length - 1;
let view = 0;
let at = 0;
let timer = null;

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function placed(number) {
  const [piece, x, y, scale, angle] = story.placings[number];
  const transform = `translate(${x} ${y}) rotate(${angle}) scale(${scale})`;
  return svgElement("g", { transform }, ...story.pieces[piece].map((shape) => svgElement(...shape)));
}

function showFrame(index) {
  at = Math.max(0, Math.min(last, index));
  const frames = story.views[view];
  element("table").replaceChildren(...frames[at].placings.map(placed));
  element("table").setAttribute("aria-label", frames[at].words);
  element("slider").value = at;
  element("step").textContent = `step ${frames[at].step} of ${frames[last].step}`;
  element("log").querySelector("[aria-current]")?.removeAttribute("aria-current");
  const line = element("log").children[at];
  line.setAttribute("aria-current", "step");
  line.scrollIntoView({ block: "nearest" });
}

function quotation([heading, text]) {
  const quote = document.createElement("blockquote");
  const title = document.createElement("b");
  title.textContent = heading;
  quote.append(title, "\n", text);
  return quote;
}

function showView(index) {
  view = index;
  viewButtons.forEach((button, other) => button.setAttribute("aria-pressed", other === view));
  const lines = story.views[view].map((frame, index) => {
    const line = document.createElement("li");
    line.append(frame.words, ...frame.replies.map(quotation));
    line.value = frame.step;
    line.classList.toggle("aside", frame.aside);
    line.onclick = () => showFrame(index);
    return line;
  });
  element("log").replaceChildren(...lines);
  showFrame(at);
}

function skipAsides(direction) {
  let index = at + direction;
  while (story.views[view][index]?.aside) index += direction;
  showFrame(index);
}

function toggleRunning() {
  if (timer === null) {
    if (at === last) showFrame(0);
    timer = setInterval(() => (at === last ? toggleRunning() : skipAsides(1)), FRAME_MS);
  } else {
    clearInterval(timer);
    timer = null;
  }
  element("run").textContent = timer === null ? "Play" : "Pause";
}

const keys = new Map([
  ["arrowleft", () => showFrame(at - 1)],
  ["arrowright", () => showFrame(at + 1)],
  ["arrowup", () => skipAsides(-1)],
  ["arrowdown", () => skipAsides(1)],
  ["home", () => showFrame(0)],
  ["end", () => showFrame(last)],
  [" ", toggleRunning],
  ["v", () => showView((view + 1) % viewButtons.length)],
]);
viewButtons.forEach((button, index) => {
  button.onclick = () => showView(index);
  keys.set("rabcdefgh"[index], button.onclick);
});

document.addEventListener("keydown", (event) => {
  const command = keys.get(event.key.toLowerCase());
  if (command && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    command();
  }
});
element("back").onclick = keys.get("arrowleft");
element("forward").onclick = keys.get("arrowright");
element("run").onclick = toggleRunning;
element("slider").max = last;
element("slider").oninput = (event) => showFrame(event.target.valueAsNumber);
showView(Number(element("views").dataset.first));

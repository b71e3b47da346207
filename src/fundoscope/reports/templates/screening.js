"use strict";
const PAGE = 40;
const { patients, steps, findings, structures } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const tiles = [...document.querySelectorAll(".tile")];
let chosenTriage = null;
let matching = patients;

// Strings become text nodes, so nothing that a user typed is ever read as markup.
function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

function pictureOf(photograph, heat) {
  if (!photograph.picture) return make("div", { className: "photo none" }, "No picture");
  const image = make("img", { src: photograph.picture, alt: `Enlarge ${photograph.image}`, loading: "lazy" });
  const drawing = photograph.drawing && make("img", { className: "drawing", src: photograph.drawing, alt: "", loading: "lazy" });
  const button = make("button", { className: "photo" }, image, heat, drawing);
  button.onclick = () => {
    byId("zoom").replaceChildren(button.cloneNode(true));
    byId("zoom").showModal();
  };
  return button;
}

function chancesOf(photograph) {
  const rows = photograph.answers.map((answer, place) => {
    if (!answer) return null;
    const [chance, words, called] = answer;
    const cells = [findings[place], words, chance < 1 ? "<1%" : chance > 99 ? ">99%" : `${chance}%`];
    return make("tr", { className: called ? "called" : "" }, ...cells.map((text) => make("td", {}, text)));
  });
  if (!rows.some(Boolean)) return null;
  return make("details", {}, make("summary", { className: "quiet" }, "All findings and their chances"), make("table", {}, ...rows));
}

function keyOf(photograph) {
  const drawn = photograph.drawn.map((name) =>
    make("span", {}, make("i", { style: `background: ${structures[name][1]}` }), structures[name][0]));
  const unseen = photograph.unseen.map((name) => make("span", {}, `${structures[name][0]} not in view`));
  return make("p", { className: "key quiet" }, ...drawn, ...unseen);
}

function eyeOf(photograph) {
  const mapped = photograph.signs.filter(([, heatmap]) => heatmap);
  const heat = mapped.length ? make("img", { className: "heat", src: mapped[0][1], alt: "" }) : null;
  const buttons = [];
  const signs = photograph.signs.map(([says, heatmap]) => {
    if (!heatmap || mapped.length < 2) return make("li", {}, `${says}.`);
    const button = make("button", { ariaPressed: String(!buttons.length) }, "where");
    buttons.push(button);
    button.onclick = () => {
      heat.src = heatmap;
      byId("heatmaps").checked = true;
      for (const other of buttons) other.ariaPressed = String(other === button);
    };
    return make("li", {}, `${says}. `, button);
  });
  const side = { right: "Right eye", left: "Left eye" }[photograph.eye] ?? "Side not given";
  const badge = make("span", { className: `badge ${photograph.triage}` }, photograph.replaced ? "replaced" : photograph.triage);
  const notes = [photograph.fault, !signs.length && !photograph.fault && "Nothing found", photograph.limit];
  return make("section", { className: photograph.replaced ? "eye replaced" : "eye" },
    pictureOf(photograph, heat),
    make("div", {},
      make("h3", {}, `${side} `, badge),
      signs.length && make("ul", {}, ...signs),
      ...notes.filter(Boolean).map((note) => make("p", {}, note.replace(/\.?$/, "."))),
      photograph.mixUp && make("p", { className: "mix-up retake" }, `${photograph.mixUp}.`),
      keyOf(photograph),
      make("p", { className: "file quiet" }, photograph.image)),
    chancesOf(photograph));
}

function cardOf(patient) {
  return make("article", { className: `card patient ${patient.triage}` },
    make("header", {},
      make("h2", {}, patient.name),
      make("span", { className: "quiet" }, [patient.site, patient.date].filter(Boolean).join(" · ")),
      make("span", { className: "badge" }, [patient.triage, patient.when].filter(Boolean).join(" · "))),
    patient.bothEyes && make("p", { className: "step both" }, patient.bothEyes),
    make("p", { className: "step" }, make("b", {}, "Next step: "), `${steps[patient.step]} ${patient.gap}`),
    make("div", { className: "eyes" }, ...patient.photographs.map(eyeOf)));
}

function showMore() {
  const list = byId("patients");
  list.append(...matching.slice(list.children.length, list.children.length + PAGE).map(cardOf));
  byId("more").hidden = list.children.length === matching.length;
  byId("shown").textContent = matching.length
    ? `Showing ${list.children.length.toLocaleString()} of ${matching.length.toLocaleString()}`
    : "No patient matches.";
}

function wordsOf(patient) {
  const told = patient.photographs.flatMap((p) => [p.image, p.fault, p.mixUp, ...p.signs.map(([says]) => says)]);
  return (patient.words ??= [patient.name, patient.site, patient.date, patient.bothEyes, ...told].join("\n").toLowerCase());
}

function filter() {
  const sought = byId("search").value.trim().toLowerCase();
  matching = patients.filter((p) => (!chosenTriage || p.triage === chosenTriage) && (!sought || wordsOf(p).includes(sought)));
  byId("patients").replaceChildren();
  showMore();
}

for (const tile of tiles) {
  tile.onclick = () => {
    chosenTriage = chosenTriage === tile.dataset.triage ? null : tile.dataset.triage;
    for (const other of tiles) other.ariaPressed = String(other.dataset.triage === chosenTriage);
    filter();
  };
}
byId("search").oninput = filter;
byId("more").onclick = showMore;
byId("zoom").onclick = () => byId("zoom").close();
filter();

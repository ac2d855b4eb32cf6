// The music stand: the chart, the bar, whose turn it is, and what can be changed in a hurry.
import { $, all, choices, command, latestOnly, make, mirror, notice, offer, scene, update, watch } from "/page.js";

const BARS_A_LINE = 4;
const LETTERS_A_BAR = 5.3; // Of the largest size.
const KEYS = ["C", "Db", "D", "Eb", "E", "F", "Gb", "G", "Ab", "A", "Bb", "B"];
const MOODS = { solo: "sidemans", answer: "sidemans", call: "yours", rest: "yours", together: "yours" };
const DOING = {
  waiting: "Ready", starting: "Starting…", playing: "Playing", checking: "Sound check",
  breeding: "Breeding the soloist…", composing: "Composing…",
};
const getChart = latestOnly();
let chart = null, asked = "", bars = [], marked, planned = "";

const engraved = (symbol) => symbol.replace(/([A-G])b|b(?=\d)/g, "$1♭").replaceAll("#", "♯");
const marks = (tag, labels, here) => labels.map((label, i) => make(tag, { className: i === here ? "here" : "" }, label));

function layBar({ section, meter, mark, chords }) {
  const bar = make("div", { className: "bar" }, make("em", {}, [section, meter, mark].filter(Boolean).join("  ")));
  let letters = 0;
  chords.forEach(([symbol, from], i) => {
    const [, root, rest] = engraved(symbol).match(/^([A-G][♭♯]?|)(.*)$/s);
    const chord = make("span", { className: "chord" }, root, make("small", {}, rest));
    chord.style.flexGrow = 10 * ((chords[i + 1]?.[1] ?? 1) - from);
    letters += (root.length > 1 ? 1.6 : 1) + 0.62 * rest.length + 0.3;
    bar.append(chord);
  });
  for (const chord of bar.querySelectorAll(".chord")) chord.style.fontSize = `${Math.min(LETTERS_A_BAR / letters, 1)}em`;
  return bar;
}

function layChart() {
  const lines = [];
  bars = (chart?.bars ?? []).map((written) => {
    if (!lines.length || written.section || lines.at(-1).children.length === BARS_A_LINE) {
      lines.push(make("div", { className: "line" }));
    }
    return lines.at(-1).appendChild(layBar(written));
  });
  $("#chart").replaceChildren(...lines);
  $("#chart").style.setProperty("--lines", lines.length);
  $("#chart").scrollTop = 0;
}

watch(["choices"], () => (asked = "")); // After a lost connection the chart is fetched again.
watch(["night", "sheet", "horn", "uploads"], async () => {
  const horn = localStorage.horn ?? "C";
  const wanted = JSON.stringify([horn, scene.sheet ?? scene.night.number, scene.uploads]);
  if (wanted === asked) return;
  asked = wanted;
  let found = null;
  try {
    found = await getChart(`chart?horn=${horn}`);
  } finally {
    chart = found;
    layChart();
    update({ chart });
  }
});

watch(["bar", "chart"], () => {
  const here = bars[scene.bar?.index];
  if (here === marked) return;
  marked?.classList.remove("here");
  (marked = here)?.classList.add("here");
  if (!here) return;
  // The line is kept near the top, since a reader looks ahead. A short window has no room for the line before.
  const { offsetTop, offsetHeight } = here.parentNode, view = $("#chart");
  view.scrollTo({ top: offsetTop - (view.clientHeight > 3 * offsetHeight ? 1.1 * offsetHeight : 0) });
});

watch(["bar", "night", "chart", "robot"], () => {
  const { bar, night, robot } = scene, kind = night.number?.kind ?? "tune", playing = night.doing === "playing";
  const [whose, mood = ""] = bar ? [choices.turns[bar.turn] ?? "Count-in", MOODS[bar.turn]] : [playing && robot["mode-now"] ? `Robot: ${robot["mode-now"]}` : DOING[night.doing]];
  const tempo = bar?.tempo ?? chart?.tempo, soloist = night.soloist ?? night.number?.soloist ?? chart?.soloist ?? "default";
  const solos = Boolean(chart) && kind !== "jam";
  const key = chart && engraved(chart.written) + (chart.written === chart.key ? "" : ` (concert ${engraved(chart.key)})`);
  $("#title").textContent = night.title ?? chart?.title ?? (night.number ? night.number.tune ?? choices.kinds[kind] : "No set list");
  $("#facts").textContent = [kind !== "tune" && choices.kinds[kind], key, tempo && `${tempo} bpm`, bar?.follow].filter(Boolean).join(" · ");
  $("#play").className = mood;
  $("#whose").textContent = whose;
  $("#then").textContent = bar?.then && bar.index !== null && bar.choruses.length ? `${choices.turns[bar.then]} in ${bar.left}` : "";
  $("#beats").replaceChildren(...marks("i", Array(bar?.beats ?? 0).fill(""), bar?.beat));
  const from = Math.max((bar?.chorus ?? 0) - 3, 0);
  $("#choruses").replaceChildren(...marks("span", (bar?.choruses ?? (solos ? chart.choruses : null) ?? []).slice(from), bar?.chorus - from));

  const when = { waiting: !playing, playing: playing && kind !== "ludwig", tune: playing && solos, training: playing && kind === "train" };
  for (const button of all("[data-when]")) button.hidden = !when[button.dataset.when];
  $("#tempo").disabled = $("#key").disabled = !chart;
  $("#soloist").disabled = !solos || playing || kind === "audience";
  mirror($("#tempo"), tempo ?? "");
  const plan = JSON.stringify([chart?.key, soloist, solos, night, choices.soloists]);
  if (plan === planned) return;
  planned = plan;
  offer($("#key"), KEYS.map((tonic) => tonic + (chart?.key.endsWith("m") ? "m" : "")), chart?.key);
  offer($("#soloist"), choices.soloists, solos ? (kind === "audience" ? kind : soloist) : "");
});

watch(["choices"], () => offer($("#horn"), Object.keys(choices.horns), localStorage.horn ?? "C"));
$("#horn").onchange = ({ target }) => update({ horn: (localStorage.horn = target.value) });
for (const name of ["tempo", "key", "soloist"]) {
  $(`#${name}`).onchange = ({ target }) => {
    if (name === "key" && scene.bar) notice(`In ${engraved(target.value)} from the next chorus.`);
    command(name, target.value);
  };
}

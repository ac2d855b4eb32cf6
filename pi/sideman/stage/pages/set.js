// The set list, and its editing.
import { $, all, choices, command, get, latestOnly, make, named, notice, offer, onSubmit, post, scene, update, watch } from "/page.js";

const COMING = 5;
const getTunes = latestOnly(), getSet = latestOnly();
let shown = { set_list: { number: [] }, titles: {} }, edits, editing = null, saving = Promise.resolve();

const numbers = () => shown.set_list.number;
const titleOf = ({ tune, kind }) => (Object.hasOwn(shown.titles, tune) ? shown.titles[tune] : tune ?? choices.kinds[kind]);
const detailOf = ({ kind, tune, soloist, key, tempo, choruses, mode, preset }) =>
  [tune && choices.kinds[kind], soloist, key, tempo && `${tempo} bpm`, choruses?.join(" "), mode, preset].filter(Boolean).join(" · ");
const load = async () => update({ setList: (shown = await getSet("set-list")) });

// Changes wait their turn, so that quick taps are not taken for another phone's.
function change(edit, basis) {
  const saved = saving.then(async () => {
    const { seen, set_list } = basis ?? shown, number = [...set_list.number];
    edit(number);
    update({ setList: (shown = await post("set-list", { seen, set_list: { ...set_list, number } })) });
  });
  saving = saved.catch(() => load().catch(() => {}));
  return saved;
}

const add = (number) => change((list) => list.push(number)).then(() => notice(`Added as number ${numbers().length}.`));
const move = (from, to) => change((list) => list.splice(to, 0, ...list.splice(from, 1)));

function row(number, place) {
  const arrow = (sign, ariaLabel, to) => make("button", { ariaLabel, disabled: !numbers()[to], onclick: () => move(place, to) }, sign);
  const edit = () => {
    editing = { place, basis: shown };
    showEditor(number);
    location.hash = "editor";
  };
  return make("li", {},
    named(`${place + 1}. ${titleOf(number)}`, detailOf(number), "button", { onclick: () => command("select", place) }),
    arrow("↑", "Earlier", place - 1), arrow("↓", "Later", place + 1), make("button", { onclick: edit }, "Edit"));
}

function showEditor(number) {
  const kind = number.kind ?? "tune";
  $("#editor h2").textContent = titleOf(number);
  const fields = Object.entries(choices.settings).filter(([, { kinds }]) => kinds.includes(kind));
  $("#editor .fields").replaceChildren(...fields.map(([name, setting]) => {
    const { label, help, list, span } = setting, values = setting.switch ? ["true", "false"] : setting.choices;
    const value = [{ ...number, kind }[name] ?? ""].flat().join(" ");
    const field = values.length && !list
      ? offer(make("select", { name }), name === "kind" ? values : ["", ...values], value, { "": "as usual", true: "yes", false: "no" })
      : make("input", { name, type: span ? "number" : "text", value, step: "any", placeholder: "as usual", autocapitalize: "off" });
    if (name === "kind") field.onchange = () => showEditor(edited());
    return make("label", { className: list ? "wide" : "" }, label, field, make("small", {}, list ? `${help} ${values.join(" ")}` : ""));
  }));
}

function edited() {
  const filled = all("#editor [name]").filter(({ value }) => value.trim());
  return Object.fromEntries(filled.map(({ name, value }) => [name, value]));
}

async function finishEditing(...instead) {
  await change((list) => list.splice(editing.place, 1, ...instead), editing.basis);
  editing = null;
  location.hash = "set";
}

async function findTunes() {
  const { tunes, count } = await getTunes(`tunes?find=${encodeURIComponent($("#find-tune").value)}`);
  $("#tunes").replaceChildren(...tunes.map(([tune, title, composer]) =>
    make("li", {}, named(title, composer), make("button", { onclick: () => add({ tune }) }, "Add"))));
  $("#more-tunes").textContent = count > tunes.length ? `${count - tunes.length} more. Type to find them.` : count ? "" : "None found.";
}

watch(["choices"], () => (edits = null));
watch(["night"], () => {
  if (edits !== scene.night.edits) load().then(() => (edits = scene.night.edits));
});
watch(["setList"], () => $("#numbers").replaceChildren(...numbers().map(row)));
watch(["setList", "night"], () => {
  const { place } = scene.night;
  $("#numbers .here")?.classList.remove("here");
  $("#numbers").children[place]?.classList.add("here");
  $("#coming").replaceChildren(...numbers().slice(place, place + COMING).map((number, i) =>
    make("li", { className: i ? "" : "here" }, `${place + i + 1}. ${titleOf(number)}`)));
});
watch(["tab"], () => {
  if (scene.tab === "set") findTunes();
  if (scene.tab === "editor" && !editing) location.hash = "set";
});
$("#find-tune").oninput = findTunes;
for (const button of all("[data-add]")) button.onclick = () => add({ kind: button.dataset.add });
onSubmit($("#editor form"), () => finishEditing(edited()));
$("#remove").onclick = () => finishEditing();

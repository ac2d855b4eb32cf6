// Edits one number. Its fields come from Sideman's table of settings, and only those that were changed are sent.
import { $, all, make, notice, offer, scene, watch } from "/page.js";
import { edit } from "/line.js";
import { shown } from "/taps.js";

const COMMON = ["key", "tempo", "feel", "soloist", "intro", "ending", "choruses", "mode", "preset", "crab"];
const LABELS = { "": "as usual", true: "yes", false: "no" };
let opened; // The settings as they were stored then.
let seen; // The same, or as stored when this page was last refused.

const stored = () => scene.set.numbers.find(({ id }) => id === $("#editor").dataset.id);
const asText = (settings, name) => [{ kind: "tune", ...settings }[name] ?? ""].flat().join(" ");
const typed = () => Object.fromEntries(all("#editor [name]").map(({ name, value }) => [name, value.trim()]));

function fieldFor(name, value) {
  const { label, help, list, span, choices, switch: isSwitch } = scene.choices.settings[name];
  const values = isSwitch ? ["true", "false"] : choices;
  let field = make("input", { name, value, placeholder: LABELS[""], autocapitalize: "off", spellcheck: false });
  if (values.length && !list) {
    const offered = name === "kind" ? values : ["", ...values];
    field = offer(make("select", { name }), offered, value, name === "kind" ? scene.choices.kinds : LABELS);
  } else if (span?.[0] >= 0) {
    field.inputMode = "decimal";
  }
  if (name === "kind") field.onchange = () => showFields(typed());
  const hint = list ? joinedHelp(help, values) : COMMON.includes(name) ? "" : help;
  return make("label", { className: list ? "wide" : "" }, label, field, make("small", {}, hint));
}

const joinedHelp = (help, values) => (values.length ? `${help} Of: ${values.join(", ")}.` : help);

function showFields(settings) {
  const table = scene.choices.settings;
  const applies = (name) => table[name]?.kinds.includes(asText(settings, "kind"));
  const fields = (names) => names.filter(applies).map((name) => fieldFor(name, asText(settings, name)));
  $("#common").replaceChildren(...fields(["kind", ...COMMON]));
  $("#uncommon").replaceChildren(...fields(Object.keys(table).filter((name) => !["kind", ...COMMON].includes(name))));
}

export function openEditor(id) {
  $("#editor").dataset.id = id;
  opened = seen = stored().settings;
  $("#editor h2").textContent = stored().title;
  showFields(opened);
  location.hash = "editor";
}

$("#editor form").onsubmit = shown(async () => {
  const now = typed(); // A setting that the new kind lacks has no field, and so is cleared.
  const changed = Object.keys(scene.choices.settings).filter((name) => (now[name] ?? "") !== asText(opened, name));
  const settings = Object.fromEntries(changed.map((name) => [name, now[name] ?? ""]));
  try {
    if (changed.length) notice((await edit("change", $("#editor").dataset.id, { settings, was: seen }))?.said ?? "");
  } catch (error) {
    if (error.message.includes("Save again")) seen = stored()?.settings ?? seen;
    throw error;
  }
  location.hash = "set";
});

watch(["tab"], () => {
  if (scene.tab === "editor" && !opened) location.hash = "set";
});

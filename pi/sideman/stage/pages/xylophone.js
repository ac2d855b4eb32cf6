// Draws the xylophone from above, with a mallet for each arm.
import { all, draw, scene, watch } from "/page.js";

export const pitchName = (pitch) => "C D♭ D E♭ E F G♭ G A♭ A B♭ B".split(" ")[pitch % 12];
const SHARPS = [1, 3, 6, 8, 10];
const SPACING = 40;
const WIDTH = 32;
const LONGEST = 170;
const SHORTEST = 110;
const RAIL = 125;
const NAMES = -95;
let pictures = [];

function drawKey(pitch, x, shareOfRange) {
  const height = LONGEST - (LONGEST - SHORTEST) * shareOfRange;
  const kind = SHARPS.includes(pitch % 12) ? "key sharp" : "key";
  return draw("rect", { class: kind, x: x - WIDTH / 2, y: -height / 2, width: WIDTH, height, rx: 5 });
}

function drawArm(arm, places) {
  const [firstMm, lastMm] = [arm.positions_mm[0], arm.positions_mm.at(-1)];
  const scale = (places.at(-1) - places[0]) / (lastMm - firstMm) || 1;
  const rail = draw("path", { class: "rail", d: `M${Math.min(...places) - 12} ${RAIL}H${Math.max(...places) + 12}` });
  const mallet = draw(
    "g",
    { class: "mallet" },
    draw("path", { d: `M0 ${RAIL}V30` }),
    draw("circle", { cy: 25, r: 9 }),
    draw("rect", { x: -11, y: RAIL - 7, width: 22, height: 14, rx: 3 }),
  );
  const move = (x) => (mallet.style.transform = `translateX(${x}px)`);
  move(places[0]);
  return { arm, mallet, rail, move, over: (mm) => places[0] + (mm - firstMm) * scale };
}

// Returns the function that shows where the arms are and which bars ring.
function picture(svg, { arms }) {
  const pitches = arms.flatMap((arm) => arm.bars).sort((a, b) => a - b);
  const place = (pitch) => pitches.indexOf(pitch) * SPACING;
  const keys = new Map(pitches.map((pitch, i) => [pitch, drawKey(pitch, place(pitch), i / pitches.length)]));
  const names = pitches.map((pitch) => draw("text", { x: place(pitch), y: NAMES }, pitchName(pitch)));
  const mallets = arms.map((arm) => drawArm(arm, arm.bars.map(place)));
  svg.setAttribute("viewBox", `${-SPACING} ${NAMES - 16} ${(pitches.length + 1) * SPACING} ${RAIL - NAMES + 30}`);
  svg.replaceChildren(...keys.values(), ...names, ...mallets.flatMap(({ rail, mallet }) => [rail, mallet]));

  return ({ at, ringing }) => {
    for (const [pitch, key] of keys) key.classList.toggle("ringing", ringing.includes(pitch));
    for (const { arm, move, over } of mallets) {
      const struck = ringing.filter((pitch) => arm.bars.includes(pitch)).at(-1);
      if (arm.slide && Object.hasOwn(at, arm.name)) move(over(at[arm.name]));
      else if (struck) move(place(struck));
    }
  };
}

watch(["rig"], () => (pictures = all(".xylophone").map((svg) => picture(svg, scene.rig))));
watch(["rig", "arms"], () => pictures.forEach((show) => show(scene.arms)));

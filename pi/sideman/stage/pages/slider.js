// Makes a slider that moves only when it is dragged sideways, and then from where it was. A scroll or a tap leaves it.
import { make } from "/page.js";

const SIDEWAYS_PX = 10;

export function slider(properties) {
  const field = make("input", { type: "range", ...properties });
  const track = make("span", { className: "slider" }, field);
  const tell = (type) => field.dispatchEvent(new Event(type, { bubbles: true }));
  let grip;

  track.onpointerdown = ({ clientX, clientY, pointerId }) => {
    grip = { clientX, clientY, value: Number(field.value), moving: false };
    track.setPointerCapture(pointerId);
  };
  track.onpointermove = ({ clientX, clientY }) => {
    if (!grip) return;
    const [across, down] = [clientX - grip.clientX, Math.abs(clientY - grip.clientY)];
    if (grip.moving) {
      field.value = grip.value + (across / track.offsetWidth) * (field.max - field.min);
      tell("input");
    } else if (down > SIDEWAYS_PX && down > Math.abs(across) / 2) {
      grip = undefined;
    } else if (Math.abs(across) > SIDEWAYS_PX) {
      grip.moving = true;
    }
  };
  track.onpointerup = track.onpointercancel = ({ type }) => {
    if (grip?.moving && type === "pointercancel") {
      field.value = grip.value;
      tell("input");
    }
    if (grip?.moving) tell("change");
    grip = undefined;
  };
  return { track, field };
}

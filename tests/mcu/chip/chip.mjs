// A Pico on rp2040js, stepped from Python: `node chip.mjs BOOTROM FLASH WIRING`, then a line of JSON each way.
// It adds what the emulator lacks: PIO's clock dividers and joined FIFOs, the flash cache, and slides with switches.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { ConsoleLogger, FIFO, GPIOPinState, LogLevel, Simulator, USBCDC } from "rp2040js";

const CYCLE_NS = 8; // 125 MHz.
const MISS_CYCLES = 50; // To fetch a line of 8 bytes from flash, four bits at a time at half the clock.
const SLICE_CYCLES = 125; // The processor runs this long before PIO and the timers catch up.
const FLASH = 0x10000000;
const JOIN_TX = 1 << 30;

const [bootrom, flash, wiring] = process.argv.slice(2);
const { rp2040: chip, clock } = new Simulator();
const { core, gpio } = chip;
chip.logger = new ConsoleLogger(LogLevel.Error, false);
chip.loadBootrom(new Uint32Array(new Uint8Array(readFileSync(bootrom)).buffer));
chip.flash.set(readFileSync(flash));
core.PC = FLASH;

// The flash cache: 16 kB in two ways, each set's newer line first.
const lines = new Int32Array(2048).fill(-1);
let stalled = 0;
function fetch(address) {
  const line = address >> 3;
  const set = (line & 1023) << 1;
  if (lines[set] === line) return;
  if (lines[set + 1] !== line) stalled += MISS_CYCLES;
  lines[set + 1] = lines[set];
  lines[set] = line;
}
const { readUint8, readUint16, readUint32 } = Object.getPrototypeOf(chip);
chip.readUint8 = (address) => (address >>> 24 === 0x10 && fetch(address), readUint8.call(chip, address));
chip.readUint16 = (address) => (address >>> 24 === 0x10 && fetch(address), readUint16.call(chip, address));
chip.readUint32 = (address) => (address >>> 24 === 0x10 && fetch(address), readUint32.call(chip, address));

const machines = chip.pio.flatMap((pio) => pio.machines);
let edgeNs = null; // While a state machine runs, the time that it has reached.
for (const pio of chip.pio) pio.run = () => {};
for (const machine of machines) {
  const write = machine.writeUint32.bind(machine);
  machine.dueNs = 0;
  machine.writeUint32 = (offset, value) => {
    const joined = machine.shiftCtrl;
    write(offset, value);
    if (joined >>> 30 !== machine.shiftCtrl >>> 30) {
      machine.txFIFO = new FIFO(machine.shiftCtrl & JOIN_TX ? 8 : 4); // Changing a join also empties them.
      machine.updateDMATx();
    }
    machine.pio.checkChangedPins();
  };
}

function runMachines() {
  const now = clock.nanos;
  for (const machine of machines) {
    while (machine.enabled && !machine.waiting && machine.dueNs < now) {
      const before = machine.cycles;
      edgeNs = machine.dueNs;
      machine.step();
      machine.pio.checkChangedPins();
      machine.dueNs += (machine.cycles - before) * (machine.clockDivInt + machine.clockDivFrac / 256) * CYCLE_NS;
    }
    if (!machine.enabled || machine.waiting) machine.dueNs = now;
  }
  edgeNs = null;
}

let edges = [];
let received = [];
const slides = JSON.parse(wiring);
const isHigh = (pin) => gpio[pin].value === GPIOPinState.High;
gpio.forEach((pin, number) =>
  pin.addListener((value, before) => {
    const high = value === GPIOPinState.High;
    if (high === (before === GPIOPinState.High)) return;
    edges.push([(edgeNs ?? clock.nanos) / 1e9, number, +high]);
    for (const slide of slides) {
      if (high && number === slide.step && !isHigh(slide.enable)) {
        slide.at += isHigh(slide.direction) ? 1 : -1;
        gpio[slide.home].setInputValue(slide.at >= 0);
      }
    }
  }),
);
for (const slide of slides) gpio[slide.home].setInputValue(slide.at >= 0);

const usb = new USBCDC(chip.usbCtrl);
const unsent = [];
usb.onSerialData = (data) => received.push(...data);

// Runs until that time, or until the board has written something.
function run(untilNs) {
  while (clock.nanos < untilNs && !received.length) {
    if (unsent.length && usb.initialized && usb.txFIFO.empty) {
      const packet = unsent.splice(0, 64);
      packet.slice(0, -1).forEach((byte) => usb.txFIFO.push(byte));
      usb.sendSerialByte(packet.at(-1));
    }
    let cycles = (stalled = 0);
    while (cycles + stalled < SLICE_CYCLES && !core.waiting) cycles += core.executeInstruction();
    clock.tick(Math.max(cycles + stalled, SLICE_CYCLES) * CYCLE_NS);
    runMachines();
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { write, usb_s, inputs, until_s } = JSON.parse(line);
  if (write.length) clock.createAlarm(() => unsent.push(...write)).schedule(usb_s * 1e9);
  for (const [pin, level] of inputs) gpio[pin].setInputValue(level);
  run(until_s * 1e9);
  console.log(JSON.stringify({ now_s: clock.nanos / 1e9, received, edges, steps: slides.map((slide) => slide.at) }));
  edges = [];
  received = [];
}

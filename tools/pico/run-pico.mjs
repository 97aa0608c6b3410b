#!/usr/bin/env node
// Runs unmodified Raspberry Pi Pico firmware in rp2040js (tested with 1.4.3) with an ST7789 on SPI.
//
// There is no boot ROM: this script checks the second-stage loader's CRC and starts it as the ROM
// would, and any later use of the ROM is an error without `--rom 1`. Times count instruction cycles
// and SPI bits; flash cache misses and bus contention cost nothing, so they are lower bounds.
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { GPIOPinState, RP2040 } from 'rp2040js';

import { Cores } from './cores.mjs';
import { standInRom } from './rom.mjs';

const OPTIONS = {
  sck: [10, 'clock GPIO; this also selects SPI0 or SPI1'],
  mosi: [11, 'data GPIO'],
  dc: [8, 'data/command GPIO'],
  cs: [9, 'chip select GPIO, driven by software, or "none"'],
  reset: [12, 'reset GPIO, or "none"'],
  width: [240, "visible columns of the controller's 240x320 memory"],
  height: [240, 'visible rows'],
  'x-offset': [0, 'first visible column'],
  'y-offset': [0, 'first visible row'],
  'gap-bits': [0, 'idle SPI clocks after each word'],
  cores: [2, 'or 1 to stop the second core as soon as it has started'],
  rom: [0, "1 for a stand-in for the boot ROM's memory routines"],
  'most-ram': [270336, 'bytes of statics and stack to stay under'],
  'timeout-ms': [2000, 'emulated time to wait for each frame'],
};

const USAGE = `usage: node run-pico.mjs FIRMWARE.elf|FIRMWARE.uf2 FRAMES OUT.raw [options]

Writes FRAMES frames as little-endian RGB565, in the panel's native orientation, and prints
timings and RAM use as JSON. A frame ends each time width x height visible pixels have been written.

${Object.entries(OPTIONS)
  .map(([name, [value, help]]) => `  --${name.padEnd(11)} ${help} (default ${value})`)
  .join('\n')}`;

const FLASH = 0x10000000;
const RAM = 0x20000000;
const UNTOUCHED = 0xa5;
const ROM_END = 0x4000;
const ROM_POINTERS = [0x14, 0x18];
const BOOT2_IN_RAM = 0x20041f00;
const GPIO_FUNCTION_SPI = 1;
const RAM_COLUMNS = 240;
const RAM_ROWS = 320;

const hex = (value) => `0x${(value >>> 0).toString(16)}`;

function fail(message) {
  throw new Error(message);
}

function parseCommandLine() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: Object.fromEntries(Object.keys(OPTIONS).map((name) => [name, { type: 'string' }])),
  });
  if (positionals.length !== 3) fail(USAGE);
  const config = { firmware: positionals[0], frames: Number(positionals[1]), out: positionals[2] };
  if (!Number.isInteger(config.frames) || config.frames < 1) fail('FRAMES must be 1 or more');
  for (const [name, [fallback]] of Object.entries(OPTIONS)) {
    if (values[name] === 'none' && (name === 'cs' || name === 'reset')) continue;
    const value = (config[name] = Number(values[name] ?? fallback));
    const isPin = ['sck', 'mosi', 'dc', 'cs', 'reset'].includes(name);
    if (!(value >= 0) || (name !== 'gap-bits' && !Number.isInteger(value)) || (isPin && value > 29)) {
      fail(`bad value for --${name}`);
    }
  }
  if (config.cores !== 1 && config.cores !== 2) fail('--cores must be 1 or 2');
  const { sck, mosi, width, height } = config;
  if (sck % 4 !== 2 || mosi % 4 !== 3 || (sck ^ mosi) & 8) {
    fail('--sck and --mosi are not the clock and data pins of one SPI block');
  }
  const fits = (size, offset, limit) => size > 0 && size + offset <= limit;
  if (!fits(width, config['x-offset'], RAM_COLUMNS) || !fits(height, config['y-offset'], RAM_ROWS)) {
    fail(`the panel must lie within ${RAM_COLUMNS}x${RAM_ROWS} (give its size in portrait)`);
  }
  return config;
}

/** Yields [load address, bytes] for each piece of an ELF or UF2 file. */
function* segments(file) {
  const word = (offset) => file.readUInt32LE(offset);
  const magic = file.toString('latin1', 0, 4);
  if (magic === '\x7fELF' && file[4] === 1 && file.readUInt16LE(18) === 40) {
    for (let i = 0; i < file.readUInt16LE(44); i++) {
      const at = word(28) + i * file.readUInt16LE(42);
      const [type, offset, address, size] = [word(at), word(at + 4), word(at + 12), word(at + 16)];
      if (type === 1 && size) yield [address, file.subarray(offset, offset + size)];
    }
  } else if (magic === 'UF2\n') {
    for (let at = 0; at < file.length; at += 512) {
      if (word(at + 28) !== 0xe48bff56) fail('the UF2 file is not for the RP2040');
      yield [word(at + 12), file.subarray(at + 32, at + 32 + word(at + 16))];
    }
  } else {
    fail('the firmware is neither a 32-bit Arm ELF file nor a UF2 file');
  }
}

/** Programs the flash, then does the boot ROM's last step: check boot2, copy it to RAM, enter it. */
function boot(mcu, file) {
  for (const [address, bytes] of segments(file)) {
    if (address < FLASH || address + bytes.length > FLASH + mcu.flash.length) {
      fail(`the segment at ${hex(address)} is outside flash`);
    }
    mcu.flash.set(bytes, address - FLASH);
  }
  let crc = -1;
  for (const byte of mcu.flash.subarray(0, 252)) {
    crc ^= byte << 24;
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0);
  }
  if (crc !== mcu.flashView.getInt32(252, true)) fail('bad boot2 checksum: a Pico would not boot');
  for (let i = 0; i < 256; i++) mcu.writeUint8(BOOT2_IN_RAM + i, mcu.flash[i]);
  mcu.core.SP = mcu.core.PC = BOOT2_IN_RAM;
  mcu.core.LR = 0;
}

/** The RAM outside the longest stretch that was never written: statics below it, core 0's stack above. */
function ramUse(mcu) {
  const stackTop = mcu.flashView.getUint32(256, true) - RAM;
  let [start, free] = [0, { start: 0, end: 0 }];
  for (let at = 0; at <= stackTop; at++) {
    if (at < stackTop && mcu.sram[at] === UNTOUCHED) continue;
    if (at - start > free.end - free.start) free = { start, end: at };
    start = at + 1;
  }
  return { static_bytes: free.start, stack_bytes: stackTop - free.end };
}

/** Stops on what rp2040js would run past. Returns the set that collects its warnings. */
function addChecks(mcu, cores, hasRom) {
  const stop = (message) => fail(`${message} (pc near ${hex(mcu.core.PC)})`);
  const sizes = { readUint16: 2, writeUint16: 2, readUint32: 4, writeUint32: 4 };
  for (const [method, size] of Object.entries(sizes)) {
    const access = mcu[method].bind(mcu);
    mcu[method] = (address, value) => {
      if (address & (size - 1)) stop(`unaligned access to ${hex(address)}`);
      if (address >>> 0 < ROM_END && !(hasRom && ROM_POINTERS.includes(address))) {
        stop(`boot ROM access at ${hex(address)}: is rp2040-hal's "disable-intrinsics" feature on?`);
      }
      return access(address, value);
    };
  }
  mcu.onBreak = () => stop('the firmware executed BKPT or UDF (a panic?)');
  const warnings = new Set();
  const warn = (source, message) => warnings.size < 20 && warnings.add(`${source}: ${message}`);
  console.warn = (message) => warn('rp2040js', message); // its SIO block bypasses the logger
  const info = (_, message) => message === 'SEV' && cores.signalEvent();
  mcu.logger = { debug() {}, info, warn, error: (_, message) => stop(message) };
  return warnings;
}

/** The write side of an ST7789 in 16-bit colour. Inversion is reported, not applied. */
class St7789 {
  constructor(config, onFrame) {
    this.config = config;
    this.onFrame = onFrame;
    this.image = Buffer.alloc(config.width * config.height * 2);
    this.reset();
  }

  reset() {
    this.state = { awake: false, on: false, inverted: false, madctl: 0, colmod: 0x66 };
    this.columns = [0, RAM_COLUMNS - 1];
    this.rows = [0, RAM_ROWS - 1];
    this.current = this.x = this.y = this.written = 0;
    this.args = [];
  }

  command(code) {
    const { state } = this;
    this.current = code;
    this.args = [];
    if (code === 0x01) this.reset(); // SWRESET
    else if (code === 0x10 || code === 0x11) state.awake = code === 0x11; // SLPIN, SLPOUT
    else if (code === 0x20 || code === 0x21) state.inverted = code === 0x21; // INVOFF, INVON
    else if (code === 0x28 || code === 0x29) state.on = code === 0x29; // DISPOFF, DISPON
    else if (code === 0x2c) [this.x, this.y] = [this.columns[0], this.rows[0]]; // RAMWR
  }

  data(byte) {
    const { args, current, state } = this;
    const count = args.push(byte);
    const half = (i) => (args[i] << 8) | args[i + 1];
    if (current === 0x2a && count === 4) this.columns = [half(0), half(2)]; // CASET
    else if (current === 0x2b && count === 4) this.rows = [half(0), half(2)]; // RASET
    else if (current === 0x36 && count === 1) state.madctl = byte; // MADCTL
    else if (current === 0x3a && count === 1) state.colmod = byte; // COLMOD
    else if ((current === 0x2c || current === 0x3c) && count === 2) {
      this.args = [];
      this.pixel(half(0)); // RAMWR, RAMWRC
    }
  }

  pixel(colour) {
    const { madctl, colmod } = this.state;
    const { width, height } = this.config;
    if ((colmod & 7) !== 5) fail(`COLMOD is ${hex(colmod)}: only 16-bit colour is modelled`);
    let column = madctl & 0x20 ? this.y : this.x;
    let row = madctl & 0x20 ? this.x : this.y;
    if (madctl & 0x40) column = RAM_COLUMNS - 1 - column;
    if (madctl & 0x80) row = RAM_ROWS - 1 - row;
    if (madctl & 0x08) colour = ((colour & 31) << 11) | (colour & 0x07e0) | (colour >> 11);
    if (++this.x > this.columns[1]) {
      this.x = this.columns[0];
      if (++this.y > this.rows[1]) this.y = this.rows[0];
    }
    column -= this.config['x-offset'];
    row -= this.config['y-offset'];
    if (column < 0 || column >= width || row < 0 || row >= height) return;
    this.image.writeUInt16LE(colour, (row * width + column) * 2);
    if (++this.written === width * height) {
      this.written = 0;
      this.onFrame(Buffer.from(this.image));
    }
  }
}

/** Wires the panel up. Each word takes its time on the wire; D/C and CS are read at its end. */
function connect(mcu, panel, config) {
  const spi = mcu.spi[(config.sck >> 3) & 1];
  const [sck, mosi, dc, cs, reset] = ['sck', 'mosi', 'dc', 'cs', 'reset'].map((n) => mcu.gpio[config[n]]);
  const isLow = (pin) => pin.value === GPIOPinState.Low;
  const isSpi = (pin) => pin.functionSelect === GPIO_FUNCTION_SPI;
  let word;
  const sent = mcu.clock.createAlarm(() => {
    if (isSpi(sck) && isSpi(mosi) && (!cs || isLow(cs)) && !(reset && isLow(reset))) {
      for (let shift = spi.dataBits - 8; shift >= 0; shift -= 8) {
        if (isLow(dc)) panel.command((word >> shift) & 0xff);
        else panel.data((word >> shift) & 0xff);
      }
    }
    spi.completeTransmit(0);
  });
  spi.onTransmit = (value) => {
    if (!spi.enabled || !spi.clockFrequency) fail('SPI was written to before it was enabled');
    if (spi.dataBits % 8) fail('only 8-bit and 16-bit SPI words are modelled');
    // rp2040js calls mode 3 "2" and mode 2 "3".
    if (spi.spiMode & 1) fail('the ST7789 needs SPI mode 0 or 3');
    word = value;
    sent.schedule(((spi.dataBits + config['gap-bits']) * 1e9) / spi.clockFrequency);
  };
  for (const pin of [dc, cs]) {
    pin?.addListener(() => {
      if (spi.busy) fail(`GPIO ${pin.index} changed while SPI was still sending: flush the bus first`);
    });
  }
  reset?.addListener(() => isLow(reset) && panel.reset());
  return spi;
}

function main() {
  const config = parseCommandLine();
  const mcu = new RP2040();
  const { clock } = mcu;
  mcu.sram.fill(UNTOUCHED);
  boot(mcu, readFileSync(config.firmware));
  const cores = new Cores(mcu, config.cores);
  const warnings = addChecks(mcu, cores, config.rom);
  const rom = config.rom ? standInRom(mcu) : null;
  const execute = (cpu) => (rom && cpu.PC < ROM_END ? rom(cpu) : cpu.executeInstruction());

  const frames = [];
  const timeout = config['timeout-ms'] * 1e6;
  let deadline = timeout;
  const panel = new St7789(config, (image) => {
    frames.push({ image, us: clock.micros, hostMs: performance.now() });
    deadline = clock.nanos + timeout;
  });
  const spi = connect(mcu, panel, config);

  while (frames.length < config.frames) {
    cores.step(execute);
    if (clock.nanos > deadline) {
      const where = `frame ${frames.length}, ${panel.written} pixels in, pc ${hex(mcu.core.PC)}`;
      fail([`timed out at ${where}`, ...warnings].join('\n'));
    }
  }
  if (!panel.state.awake || !panel.state.on) fail('the panel is asleep or switched off');

  writeFileSync(config.out, Buffer.concat(frames.map((frame) => frame.image)));
  const intervals = (key) => frames.slice(1).map((frame, i) => frame[key] - frames[i][key]);
  const mean = (list) => (list.length ? Math.round(list.reduce((a, b) => a + b) / list.length) : null);
  const ram = ramUse(mcu);
  const report = {
    frames: frames.length,
    width: config.width,
    height: config.height,
    sys_hz: mcu.clkSys,
    spi_hz: spi.clockFrequency,
    first_frame_us: Math.round(frames[0].us),
    us_per_frame: mean(intervals('us')),
    frame_us: intervals('us').map(Math.round),
    host_ms_per_frame: mean(intervals('hostMs')),
    ...ram,
    panel: panel.state,
    warnings: [...warnings],
  };
  console.log(JSON.stringify(report));
  if (ram.static_bytes + ram.stack_bytes >= config['most-ram']) fail('the firmware takes too much RAM');
}

try {
  main();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}

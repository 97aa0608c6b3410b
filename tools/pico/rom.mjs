// Stands in for the boot ROM's table and its four memory routines. Their cycles are estimates.

const LOOKUP_POINTER = 0x18;
const LOOKUP = 0x100;
const CALL_CYCLES = 20;

const copy = (mcu, to, from, at) => mcu.writeUint8(to + at, mcu.readUint8(from + at));
const fill = (mcu, to, byte, at) => mcu.writeUint8(to + at, byte);
/** Each routine's tag, what it does to a byte, its cycles a byte, and how many of its arguments must be aligned. */
const ROUTINES = [
  ['MC', copy, 2, 0],
  ['C4', copy, 1, 2],
  ['MS', fill, 1, 0],
  ['S4', fill, 1, 1],
];

/** Returns what runs the routine at a CPU's PC, and gives its cycles. */
export function standInRom(mcu) {
  mcu.bootrom[LOOKUP_POINTER / 4] = LOOKUP | 1;
  return (cpu) => {
    const [first, second, bytes] = cpu.registers;
    const called = (cpu.PC - LOOKUP) / 4;
    cpu.PC = cpu.LR & ~1;
    if (called === 0) {
      const tag = String.fromCharCode(second & 0xff, second >> 8);
      const index = ROUTINES.findIndex(([name]) => name === tag);
      if (index < 0) throw new Error(`the stand-in ROM has no routine ${tag}`);
      cpu.registers[0] = (LOOKUP + 4 * (index + 1)) | 1;
      return CALL_CYCLES;
    }
    if (!ROUTINES[called - 1]) throw new Error('a jump into the boot ROM');
    const [tag, each, cycles, aligned] = ROUTINES[called - 1];
    if ([first, second].slice(0, aligned).some((address) => address & 3)) {
      throw new Error(`the ROM's routine ${tag} was given an unaligned address`);
    }
    for (let at = 0; at < bytes; at++) each(mcu, first, second, at);
    return CALL_CYCLES + cycles * bytes;
  };
}

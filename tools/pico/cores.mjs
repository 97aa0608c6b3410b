// Gives rp2040js its second core: the FIFOs, the launch that the boot ROM answers, and a divider for each core.
// The cores share memory without waiting for each other.

const CPUID = 0x00;
const FIFO_STATUS = 0x50;
const FIFO_WRITE = 0x54;
const FIFO_READ = 0x58;
const FIFO_DEPTH = 8;
const DIVIDER = [0x60, 0x78];
const MPU = [0xd94, 0xda0];
const LAUNCH_START = [0, 0, 1];

export class Cores {
  /** With a `count` of 1, core 1 stops for good once it has reported that it runs. */
  constructor(mcu, count) {
    this.mcu = mcu;
    this.count = count;
    this.all = [mcu.core, new mcu.core.constructor(mcu)].map((cpu, id) => ({
      id,
      cpu,
      // When its next instruction starts.
      nanos: id ? Infinity : 0,
      inbox: [],
      divider: new mcu.sio.constructor(mcu),
    }));
    this.current = this.all[0];
    this.launch = [];
    mcu.setInterrupt = (irq, value) => this.all.forEach(({ cpu }) => cpu.setInterrupt(irq, value));
    const [read, write] = [mcu.sio.readUint32.bind(mcu.sio), mcu.sio.writeUint32.bind(mcu.sio)];
    const isDivider = (offset) => offset >= DIVIDER[0] && offset <= DIVIDER[1];
    mcu.sio.readUint32 = (offset) => {
      const { id, inbox, divider } = this.current;
      if (offset === CPUID) return id;
      if (offset === FIFO_READ) return inbox.shift() ?? 0;
      if (offset === FIFO_STATUS) return (inbox.length > 0) | ((this.all[1 - id].inbox.length < FIFO_DEPTH) << 1);
      return isDivider(offset) ? divider.readUint32(offset) : read(offset);
    };
    mcu.sio.writeUint32 = (offset, value) => {
      if (offset === FIFO_WRITE) this.send(value >>> 0);
      else if (isDivider(offset)) this.current.divider.writeUint32(offset, value);
      else if (offset !== FIFO_STATUS) write(offset, value);
    };
    // The HAL guards core 1's stack with the MPU, once it has seen that off. The guard is not enforced here.
    for (const method of ['readUint32', 'writeUint32']) {
      const access = mcu.ppb[method].bind(mcu.ppb);
      mcu.ppb[method] = (offset, value) => (offset >= MPU[0] && offset <= MPU[1] ? 0 : access(offset, value));
    }
  }

  send(word) {
    const [first, second] = this.all;
    const isLaunched = this.launch.length === 6;
    (isLaunched && this.current === first ? second : first).inbox.push(word);
    if (isLaunched) {
      if (this.count === 1) {
        second.nanos = Infinity;
        this.signalEvent();
      }
      return;
    }
    // The ROM echoes each word of 0, 0, 1, the vector table, the stack pointer and the entry point.
    if (word === (LAUNCH_START[this.launch.length] ?? word)) this.launch.push(word);
    else this.launch = [];
    if (this.launch.length === 6) {
      [second.cpu.VTOR, second.cpu.SP] = this.launch.slice(3);
      second.cpu.PC = word & ~1;
      second.nanos = first.nanos;
    }
  }

  /** SEV, which rp2040js only logs. */
  signalEvent() {
    for (const { cpu } of this.all) [cpu.eventRegistered, cpu.waiting] = [!cpu.waiting, false];
  }

  /** Runs the core that is behind. `execute` takes its CPU and returns the cycles of one instruction. */
  step(execute) {
    const { mcu, all } = this;
    const core = (this.current = all[all[1].nanos < all[0].nanos ? 1 : 0]);
    const cpu = (mcu.core = core.cpu);
    mcu.clock.tick(core.nanos - mcu.clock.nanos);
    if (cpu.waiting && !(cpu.interruptsUpdated && cpu.checkForInterrupts())) {
      core.nanos += Math.min(mcu.clock.nanosToNextAlarm || 1000, 1000);
    } else {
      cpu.waiting = false;
      const cycles = execute(cpu);
      core.nanos += (cycles * 1e9) / mcu.clkSys;
    }
  }
}

#!/usr/bin/env python3
"""Runs firmware/stm32's ELF on Unicorn's Cortex-M4, and prints the RAM that it takes as JSON.

Only the CPU is emulated. Stand-in registers say that every clock is ready and that I2C has sent
every byte, so this checks neither the clock set-up nor the bus's timing. Exits with 1 if the firmware
exceeds the limit, leaves the flash caches off or does not fill the panel.
"""

import argparse
import json
import sys
from pathlib import Path

import unicorn
from elftools.elf.elffile import ELFFile
from unicorn import arm_const

FLASH, FLASH_SIZE = 0x0800_0000, 512 << 10
RAM, RAM_SIZE = 0x2000_0000, 128 << 10
REGISTER_BLOCKS = (0x4000_0000, 0xE000_0000)
RCC_CR, RCC_CFGR, RCC_BDCR, RCC_CSR = 0x4002_3800, 0x4002_3808, 0x4002_3870, 0x4002_3874
I2C_CR1, I2C_DR, I2C_SR1, I2C_SR2 = 0x4000_5400, 0x4000_5410, 0x4000_5414, 0x4000_5418
I2C_START, I2C_STOP = 1 << 8, 1 << 9
FLASH_ACR, CACHES_AND_PREFETCH = 0x4002_3C00, 0x700
GPIOB_IDR, GPIOB_BSRR, SCL, SDA = 0x4002_0410, 0x4002_0418, 1 << 8, 1 << 9
IWDG_KR, IWDG_START = 0x4000_3000, 0xCCCC
# A stuck bus is polled this often before the watchdog's time counts as over.
POLLS_UNTIL_RESET = 1000
UNTOUCHED = b"\xa5"
WIDTH, PAGES = 128, 8


class Panel:
    """The write side of an SSD1306 in horizontal addressing mode."""

    def __init__(self) -> None:
        self.columns, self.pages, self.cursor = range(WIDTH), range(PAGES), 0
        self.written: dict[int, int] = {}
        self.frames: list[bytes] = []

    def receive(self, transfer: list[int]) -> None:
        match transfer:
            case [0x78, 0x00, 0x21, first, last]:
                self.columns, self.cursor = range(first, last + 1), 0
            case [0x78, 0x00, 0x22, first, last]:
                self.pages, self.cursor = range(first, last + 1), 0
            case [0x78, 0x40, *data]:
                for byte in data:
                    page, column = divmod(self.cursor, len(self.columns))
                    self.written[self.pages[page] * WIDTH + self.columns[column]] = byte
                    self.cursor += 1
        if len(self.written) == WIDTH * PAGES:
            self.frames.append(bytes(self.written.pop(at) for at in range(WIDTH * PAGES)))


class Board:
    """Registers that hold what was written, apart from the flags that the HAL waits for."""

    def __init__(self, frames: int, stick_after: int | None) -> None:
        self.wanted, self.stick_after, self.panel = frames, stick_after, Panel()
        # The panel holds SDA low until it has had this many pulses of SCL.
        self.missing_pulses = 0
        self.reset()

    def reset(self) -> None:
        self.stuck_polls, self.is_watched = 0, False
        self.registers: dict[int, int] = {}
        self.transfer: list[int] = []

    def read(self, cpu: unicorn.Uc, offset: int, _size: int, base: int) -> int:
        address = base + offset
        value = self.registers.get(address, 0)
        if address == I2C_SR1 and self.missing_pulses:
            self.stuck_polls += 1
            if self.stuck_polls == POLLS_UNTIL_RESET:
                cpu.emu_stop()
            return 0
        # Each oscillator's ready bit follows its enable bit, and the clock switch's status the switch.
        flags = {
            RCC_CR: (value & 0x0501_0001) << 1,
            RCC_BDCR: (value & 1) << 1,
            RCC_CSR: (value & 1) << 1,
            RCC_CFGR: (value & 3) << 2,
            I2C_SR1: 0x87,  # started, addressed, sent and empty
            I2C_SR2: 0x01,  # master
            GPIOB_IDR: 0 if self.missing_pulses else SDA,
        }
        return value | flags.get(address, 0)

    def write(self, cpu: unicorn.Uc, offset: int, _size: int, value: int, base: int) -> None:
        address = base + offset
        if address == I2C_DR:
            self.transfer.append(value)
        elif address == IWDG_KR and value == IWDG_START:
            self.is_watched = True
        elif address == GPIOB_BSRR and value & SCL << 16:
            self.missing_pulses = max(self.missing_pulses - 1, 0)
        elif address == I2C_CR1 and value & I2C_STOP:
            self.panel.receive(self.transfer)
            self.transfer = []
            if len(self.panel.frames) == self.stick_after:
                self.missing_pulses, self.stick_after = 8, None
            if len(self.panel.frames) == self.wanted:
                cpu.emu_stop()
        self.registers[address] = value & ~(I2C_START | I2C_STOP) if address == I2C_CR1 else value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("elf", type=Path)
    parser.add_argument("--frames", type=int, default=360, help="default: the whole simulated flight")
    parser.add_argument("--limit", type=int, default=8192, help="bytes of statics and stack to stay under")
    parser.add_argument("--output", type=Path, help="gets the frames, as the panel's pages")
    parser.add_argument("--stick-after", type=int, metavar="N", help="jam the bus after this many frames")
    args = parser.parse_args()

    cpu, board = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB), Board(args.frames, args.stick_after)
    cpu.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M4)
    cpu.mem_map(FLASH, FLASH_SIZE)
    cpu.mem_map(RAM, RAM_SIZE)
    cpu.mem_write(RAM, UNTOUCHED * RAM_SIZE)
    for base in REGISTER_BLOCKS:
        cpu.mmio_map(base, 1 << 20, board.read, base, board.write, base)
    flash = statics = 0
    with args.elf.open("rb") as file:
        for segment in ELFFile(file).iter_segments("PT_LOAD"):
            if segment["p_filesz"]:
                cpu.mem_write(segment["p_paddr"], segment.data())
                flash += segment["p_filesz"]
            if segment["p_vaddr"] >= RAM:
                statics = max(statics, segment["p_vaddr"] + segment["p_memsz"] - RAM)

    stack_top, reset = (int.from_bytes(cpu.mem_read(FLASH + at, 4), "little") for at in (0, 4))
    # The watchdog may restart the chip once.
    for _ in range(2):
        board.reset()
        cpu.reg_write(arm_const.UC_ARM_REG_SP, stack_top)
        cpu.emu_start(reset, 0, timeout=120 * unicorn.UC_SECOND_SCALE)
        if not (board.is_watched and board.stuck_polls):
            break
    if len(board.panel.frames) < args.frames:
        sys.exit(
            f"stuck after {len(board.panel.frames)} frames, at {cpu.reg_read(arm_const.UC_ARM_REG_PC):#x}"
        )

    if board.registers.get(FLASH_ACR, 0) & CACHES_AND_PREFETCH != CACHES_AND_PREFETCH:
        sys.exit("the flash caches or prefetch are off")

    stack = len(cpu.mem_read(RAM + statics, stack_top - RAM - statics).lstrip(UNTOUCHED))
    print(
        json.dumps(
            {"frames": args.frames, "flash_bytes": flash, "static_bytes": statics, "stack_bytes": stack}
        )
    )
    if args.output:
        args.output.write_bytes(b"".join(board.panel.frames))
    if statics + stack >= args.limit:
        sys.exit(f"{statics + stack} bytes of RAM are not under {args.limit}")


if __name__ == "__main__":
    main()

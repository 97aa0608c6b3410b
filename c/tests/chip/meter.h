// The meter's mailbox, as tools/meter/README.md describes it.
#include <stdint.h>

enum { METER_START, METER_STOP, METER_EMIT_FROM, METER_EMIT_LENGTH, METER_EXIT, METER_ARGUMENTS = 8 };
#define METER ((volatile uint32_t *)0x40000000)

// Counting switches at the next basic block, so this is a call of its own.
void meter_write(int word, uint32_t value);

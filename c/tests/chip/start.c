#include <string.h>

#include "meter.h"

extern char bss_start[], bss_end[];
int main(void);

__attribute__((noinline)) void meter_write(int word, uint32_t value) { METER[word] = value; }

void reset(void) {
  memset(bss_start, 0, bss_end - bss_start);
#ifdef AS_ONE_FRAME
  // The meter fails a run that has no frame.
  meter_write(METER_START, 1);
  int status = main();
  meter_write(METER_STOP, 1);
#else
  int status = main();
#endif
  for (;;) meter_write(METER_EXIT, status);
}

/* Stands in for a pointer whose image the display does not give. */
#pragma once

#include "base/pixels.h"

/* Its hotspot is at 0,0, and its image lasts for good. */
struct cursor arrow_cursor(void);

#pragma once

#include "report/view.h"

extern const struct view events_view;

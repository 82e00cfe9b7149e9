#include "visibility/sections/declared_scopes.h"

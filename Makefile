APXS ?= apxs
OUT ?= out
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wmissing-prototypes -Wstrict-prototypes -Wshadow $(if $(CI),-Werror)
LIBRARIES := jansson yaml-0.1 libutf8proc zlib apr-util-1 apr-1
CORE_FLAGS = -std=gnu11 -fPIC -fvisibility=hidden -Isrc $(WARNINGS) \
	$(patsubst -I%,-isystem %,$(filter-out -I/usr/include,$(shell pkg-config --cflags $(LIBRARIES))))
HTTPD_FLAGS = -isystem $(shell $(APXS) -q INCLUDEDIR)
CORE_LIBS = $(shell pkg-config --libs $(LIBRARIES)) -lm

CORE_SOURCES := $(wildcard $(addsuffix /*.c,src/base src/catalog src/search src/call src/mcp))
HTTPD_SOURCES := mod_sezzlee.c $(wildcard src/authz/*.c src/server/*.c)
CORE_OBJECTS := $(CORE_SOURCES:%.c=$(OUT)/obj/%.o)
HTTPD_OBJECTS := $(HTTPD_SOURCES:%.c=$(OUT)/obj/%.o)
UNIT_TESTS := $(patsubst t/unit/%.c,$(OUT)/unit/%,$(wildcard t/unit/*_test.c))

.PHONY: all unit clean
all: $(OUT)/mod_sezzlee.so

$(HTTPD_OBJECTS): SIDE_FLAGS = $(HTTPD_FLAGS)
$(OUT)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CORE_FLAGS) $(SIDE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(OUT)/libcore.a: $(CORE_OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

$(OUT)/mod_sezzlee.so: $(HTTPD_OBJECTS) $(OUT)/libcore.a
	$(CC) -shared $(CFLAGS) $(LDFLAGS) $^ $(CORE_LIBS) -o $@

$(OUT)/unit/%: $(OUT)/obj/t/unit/%.o $(OUT)/libcore.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(CORE_LIBS) -lcmocka -o $@

unit: $(UNIT_TESTS)
	set -e; for test in $^; do $$test; done

clean:
	rm -rf $(OUT)

.SECONDARY:
include $(wildcard build/*.mk)
-include $(shell find $(OUT)/obj -name '*.d' 2>/dev/null)

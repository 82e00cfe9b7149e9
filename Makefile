# docs/development.md lists the targets. Each build/*.mk adds those of a topic.

APXS ?= apxs
OUT ?= out
PREFIX ?= /usr/local
INSTALLED_RUNNER = $(PREFIX)/libexec/sezzlee-script
NEED_PACKAGES ?= build/need-packages
VERSION := $(shell sed -n 's/^.define SZ_VERSION "\(.*\)"/\1/p' src/mcp/service.h)

# What the test library needs to find this build.
export APXS
export SEZZLEE_OUT = $(abspath $(OUT))

# `make REDIS=no` builds without the Redis store, and so without hiredis.
REDIS ?= yes
if_redis = $(if $(filter yes,$(REDIS)),$1,$2)

BUILD_PACKAGES = gcc libc6-dev pkg-config libyaml-dev \
	libutf8proc-dev zlib1g-dev libjansson-dev libpcre2-dev $(call if_redis,libhiredis-dev) \
	$(if $(filter apxs,$(APXS)),apache2-dev)

# $(call once,NAME,command) is the command's output. It is run at first use,
# which is after the packages have been installed.
once = $(or $(once_$1),$(eval once_$1 := $$(shell $2))$(once_$1))
apxs = $(call once,$1,$(APXS) -q $1)
system_includes = $(patsubst -I%,-isystem %,$(filter-out -I/usr/include,$1))

LIBRARIES := yaml-0.1 libutf8proc zlib jansson libpcre2-8 $(call if_redis,hiredis)
LIBRARY_FLAGS = $(call once,flags,pkg-config --cflags $(LIBRARIES); \
	$(call apxs,APU_CONFIG) --includes; \
	$(call apxs,APR_CONFIG) --includes --cppflags --cflags)
CORE_LIBS = $(call once,libs,pkg-config --libs $(LIBRARIES); \
	$(call apxs,APU_CONFIG) --link-ld; $(call apxs,APR_CONFIG) --link-ld) -lm

WARNINGS := -Wall -Wextra -Wmissing-prototypes -Wstrict-prototypes -Wshadow \
	-Wformat-security $(if $(CI),-Werror)
CORE_FLAGS = -std=gnu11 -fPIC -fvisibility=hidden -Isrc $(WARNINGS) \
	$(call system_includes,$(LIBRARY_FLAGS))
HTTPD_FLAGS = -isystem $(call apxs,INCLUDEDIR) $(call if_redis,,-DSZ_WITHOUT_REDIS) \
	-DSZ_INSTALLED_RUNNER=\"$(INSTALLED_RUNNER)\"

# httpd's own flags, hardened even where httpd is not.
CPPFLAGS ?= $(call apxs,CPPFLAGS) -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
CFLAGS ?= -O2 -g $(call apxs,CFLAGS) -fstack-protector-strong -fstack-clash-protection
LDFLAGS ?= -Wl,--as-needed -Wl,-z,relro -Wl,-z,now

# $(call sources,side) are those of the folders that build/folders gives that side.
sources = $(wildcard $(shell awk '$$2 == "$1" { print "src/" $$1 "/*.c" }' build/folders))
CORE_SOURCES := $(call sources,core)
HTTPD_SOURCES := mod_sezzlee.c $(filter-out $(call if_redis,,src/store/redis%),$(call sources,httpd))
CORE_OBJECTS := $(CORE_SOURCES:%.c=$(OUT)/obj/%.o)
HTTPD_OBJECTS := $(HTTPD_SOURCES:%.c=$(OUT)/obj/%.o)
MODULE := $(OUT)/mod_sezzlee.so
RUNNER := $(OUT)/sezzlee-script
RUNNER_LIBRARIES := javascriptcoregtk-4.1 libseccomp
HAS_ENGINE := $(shell pkg-config --exists $(RUNNER_LIBRARIES) 2>/dev/null && echo yes)

.PHONY: all clean build-packages FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(MODULE)

# Building installs nothing. The targets that test or demonstrate do.
NEED_TO_BUILD = $(NEED_PACKAGES) $(if $(filter-out all install uninstall $(OUT)/%,$(MAKECMDGOALS)),,--check)

build-packages:
	@$(NEED_TO_BUILD) $(BUILD_PACKAGES)

# $(call conda_install,directory,package) is for what Debian 12 does not have.
conda_install = micromamba create -q -y -p $(abspath $1) --override-channels -c conda-forge $2

# Rewrites the target only when the text differs, so that other flags, another
# httpd or a removed source rebuild what they affect.
record = mkdir -p $(@D); echo '$1' | cmp -s - $@ || echo '$1' >$@

$(OUT)/flags: FORCE | build-packages
	@$(call record,$(CC) $(filter-out -Werror,$(CORE_FLAGS)) $(HTTPD_FLAGS) \
		$(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(call apxs,HTTPD_VERSION))

$(OUT)/sources: FORCE
	@$(call record,$(CORE_SOURCES) $(HTTPD_SOURCES))

# The recipe of a text file as the items of a C array.
embed = mkdir -p $(@D) && od -An -v -td1 $< | xargs | tr ' ' , >$@

# `make V=1` shows whole commands.
show = $(if $(V),,@echo '$1 $2';)

# $(call link,more flags) is the recipe of anything that is linked with the core.
link = $(call show,LD,$@) mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) $^ $(CORE_LIBS) $1 -o $@

$(HTTPD_OBJECTS): SIDE_FLAGS = $(HTTPD_FLAGS)
$(OUT)/obj/%.o: %.c $(OUT)/flags
	@mkdir -p $(@D)
	$(call show,CC,$<) $(CC) $(CORE_FLAGS) $(SIDE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LAST_FLAGS) \
		-MMD -MP -c $< -o $@

$(OUT)/libcore.a: $(CORE_OBJECTS) $(OUT)/sources
	$(call show,AR,$@) rm -f $@ && $(AR) rcs $@ $(CORE_OBJECTS)

# httpd's symbols stay undefined until it loads the module; ours may not.
$(MODULE): $(HTTPD_OBJECTS) $(OUT)/libcore.a
	$(call link,-shared)
	@! nm -D --undefined-only $@ | sed -n 's/.* sz_/undefined symbol: sz_/p' | grep .

clean:
	rm -rf $(OUT)

include $(wildcard build/*.mk)
-include $(shell find $(OUT)/obj -name '*.d' 2>/dev/null)

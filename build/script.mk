# sezzlee-script, the runner of scripts. `make` builds it where its libraries are.

RUNNER_PACKAGES := libjavascriptcoregtk-4.1-dev libseccomp-dev
RUNNER_OBJECTS := $(patsubst %.c,$(OUT)/obj/%.o,$(call sources,runner))
RUNNER_FLAGS = -I$(OUT)/obj $(call system_includes,$(call once,runner,pkg-config --cflags $(RUNNER_LIBRARIES)))

.PHONY: runner-packages no-runner

all: $(if $(HAS_ENGINE),$(RUNNER),no-runner)

no-runner:
	@echo 'Not building sezzlee-script, which run_script needs. It takes: $(RUNNER_PACKAGES)'

runner-packages: | build-packages
	@$(if $(HAS_ENGINE),,$(NEED_TO_BUILD) $(RUNNER_PACKAGES))

$(OUT)/obj/prelude.inc: src/runner/prelude.js
	@$(embed)

# The benchmark compares the runner with this.
BARE_ENGINE := $(OUT)/bench/bare_engine
ENGINE_OBJECTS := $(RUNNER_OBJECTS) $(OUT)/obj/t/bench/bare_engine.o

$(ENGINE_OBJECTS): $(OUT)/obj/prelude.inc | runner-packages
$(ENGINE_OBJECTS): SIDE_FLAGS = $(RUNNER_FLAGS)

# A sanitizer's runtime needs more than the sandbox allows.
$(ENGINE_OBJECTS): LAST_FLAGS = -fno-sanitize=all

$(RUNNER): $(RUNNER_OBJECTS)
$(BARE_ENGINE): $(OUT)/obj/t/bench/bare_engine.o
$(RUNNER) $(BARE_ENGINE):
	$(call show,LD,$@) mkdir -p $(@D) && $(CC) $(CFLAGS) -fno-sanitize=all $(LDFLAGS) $^ \
		$$(pkg-config --libs $(RUNNER_LIBRARIES)) -o $@

bench: $(RUNNER) $(BARE_ENGINE)

# sezzlee-script, the runner of scripts. `make` builds it where its libraries are.

RUNNER_PACKAGES := libjavascriptcoregtk-4.1-dev libseccomp-dev
RUNNER_LIBRARIES := javascriptcoregtk-4.1 libseccomp
RUNNER := $(OUT)/sezzlee-script
RUNNER_OBJECTS := $(patsubst %.c,$(OUT)/obj/%.o,$(call sources,runner))
RUNNER_FLAGS = -I$(OUT)/obj $(call system_includes,$(call once,runner,pkg-config --cflags $(RUNNER_LIBRARIES)))
HAS_ENGINE := $(shell pkg-config --exists $(RUNNER_LIBRARIES) 2>/dev/null && echo yes)

.PHONY: runner-packages no-runner

all: $(if $(HAS_ENGINE),$(RUNNER),no-runner)

no-runner:
	@echo 'Not building sezzlee-script, which run_script needs. It takes: $(RUNNER_PACKAGES)'

runner-packages: | build-packages
	@$(if $(HAS_ENGINE),,$(NEED_TO_BUILD) $(RUNNER_PACKAGES))

$(OUT)/obj/prelude.inc: src/runner/prelude.js
	@$(embed)

$(RUNNER_OBJECTS): $(OUT)/obj/prelude.inc | runner-packages
$(RUNNER_OBJECTS): SIDE_FLAGS = $(RUNNER_FLAGS)

# A sanitizer's runtime needs more than the sandbox allows.
$(RUNNER_OBJECTS): LAST_FLAGS = -fno-sanitize=all

$(RUNNER): $(RUNNER_OBJECTS)
	$(call show,LD,$@) $(CC) $(CFLAGS) -fno-sanitize=all $(LDFLAGS) $^ \
		$$(pkg-config --libs $(RUNNER_LIBRARIES)) -o $@

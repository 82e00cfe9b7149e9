# libFuzzer runs each t/fuzz/NAME.c, from the seeds in t/fuzz/seeds/NAME.
#   make fuzz [FUZZ_SECONDS=600] [FUZZ_TARGETS=json]
#   make fuzz-seeds    replays the seeds only

FUZZ_SECONDS ?= 60
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard t/fuzz/*.c)))
FUZZ_PACKAGES = clang libclang-rt-dev
FUZZ_OUT := $(OUT)/fuzz
# See t/fuzz/support.h for the wrap.
FUZZ_LINK_FLAGS := -fsanitize=fuzzer -Wl,--wrap=apr_palloc

.PHONY: fuzz fuzz-seeds fuzz-build

# The inner make has FUZZ_OUT for its OUT.
$(OUT)/fuzzers/%: $(OUT)/obj/t/fuzz/%.o $(OUT)/libcore.a
	$(call link,$(FUZZ_LINK_FLAGS))

fuzz-build:
	@$(NEED_PACKAGES) $(BUILD_PACKAGES) $(FUZZ_PACKAGES)
	@$(MAKE) --no-print-directory OUT=$(FUZZ_OUT) CC=clang CPPFLAGS= \
		CFLAGS='-O1 -g -fno-omit-frame-pointer -fsanitize=fuzzer-no-link $(SANITIZERS)' \
		$(FUZZ_TARGETS:%=$(FUZZ_OUT)/fuzzers/%)

# $(call run_fuzzers,arguments) shows a log's end on a finding, else one line.
run_fuzzers = for name in $(FUZZ_TARGETS); do \
	log=$(FUZZ_OUT)/$$name.log; \
	mkdir -p $(FUZZ_OUT)/corpus/$$name; \
	$(FUZZ_OUT)/fuzzers/$$name -timeout=10 -artifact_prefix=$(FUZZ_OUT)/$$name- \
		$1 t/fuzz/seeds/$$name >$$log 2>&1 || { tail -n 60 $$log; exit 1; }; \
	echo "$$name: $$(grep DONE $$log)"; \
	done

fuzz: fuzz-build
	@$(call run_fuzzers,-max_total_time=$(FUZZ_SECONDS) $(FUZZ_OUT)/corpus/$$name)

fuzz-seeds: fuzz-build
	@$(call run_fuzzers,-runs=0)

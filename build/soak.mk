# `make soak` is the long run. `make races` is a shorter one, with this module's
# code under ThreadSanitizer.

SOAK_CALLS ?= 1000000
SOAK_RESTARTS ?= 100
RACE_CALLS ?= 20000

.PHONY: soak races

soak: $(MODULE) | node
	@$(NEED_PACKAGES) $(SERVER_PACKAGES)
	perl -It/lib t/soak/soak.pl $(SOAK_CALLS) $(SOAK_RESTARTS)

races:
	TSAN_OPTIONS='ignore_noninstrumented_modules=1 report_signal_unsafe=0 die_after_fork=0' \
	SEZZLEE_PRELOAD=$$($(CC) -print-file-name=libtsan.so) \
		$(MAKE) soak OUT=$(OUT)/races CFLAGS='-O1 -g -fsanitize=thread' \
		SOAK_CALLS=$(RACE_CALLS) SOAK_RESTARTS=0

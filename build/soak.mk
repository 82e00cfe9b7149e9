# `make soak` is the long run. `make races` is a shorter one, with this module's
# code under ThreadSanitizer.

SOAK_CALLS ?= 1000000
SOAK_RESTARTS ?= 100
# On each MPM.
SOAK_SECONDS ?= $(shell expr $(SOAK_CALLS) / 10000)
RACE_CALLS ?= 20000

SOAK_PACKAGES = $(SERVER_PACKAGES) openssl php-fpm libapache2-mod-php sqlite3 \
	libaprutil1-dbd-sqlite3

.PHONY: soak soak-calls soak-strain races

soak: soak-calls
	@$(MAKE) --no-print-directory soak-strain

soak-calls: $(MODULE) | node
	@$(NEED_PACKAGES) $(SERVER_PACKAGES)
	perl -It/lib t/soak/soak.pl $(SOAK_CALLS) $(SOAK_RESTARTS)

soak-strain: all
	@$(NEED_PACKAGES) $(SOAK_PACKAGES)
	perl -It/lib t/soak/strain.pl $(SOAK_SECONDS)

races:
	TSAN_OPTIONS='ignore_noninstrumented_modules=1 report_signal_unsafe=0 die_after_fork=0' \
	SEZZLEE_PRELOAD=$$($(CC) -print-file-name=libtsan.so) \
		$(MAKE) soak-calls OUT=$(OUT)/races CFLAGS='-O1 -g -fsanitize=thread' \
		SOAK_CALLS=$(RACE_CALLS) SOAK_RESTARTS=0

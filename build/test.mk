# The unit tests, the Apache::Test suite, and both under the sanitizers.

# Apache::Test comes with mod_perl.
TEST_PACKAGES += $(SERVER_PACKAGES) $(UNIT_PACKAGES) libapache2-mod-perl2 \
	libwww-perl libio-socket-ssl-perl openssl curl apache2-utils \
	libapache2-mod-auth-openidc libapache2-mod-oauth2 libapache2-mod-security2 \
	libapache2-mod-php php-fpm redis-server memcached slapd sqlite3 \
	libaprutil1-dbd-sqlite3
# What t/lib needs to run a server.
SERVER_PACKAGES = apache2-bin perl libcpanel-json-xs-perl
UNIT_PACKAGES = libcmocka-dev $(RUNNER_PACKAGES)

UNIT_TESTS := $(patsubst t/unit/%.c,$(OUT)/unit/%,$(wildcard t/unit/*_test.c))

.PHONY: test test-packages unit unit-packages suite sanitize

test: test-packages unit suite

test-packages:
	@$(NEED_PACKAGES) $(sort $(BUILD_PACKAGES) $(TEST_PACKAGES))

unit-packages: | build-packages
	@$(NEED_PACKAGES) $(UNIT_PACKAGES)

$(UNIT_TESTS:$(OUT)/unit/%=$(OUT)/obj/t/unit/%.o): | unit-packages

$(OUT)/unit/%: $(OUT)/obj/t/unit/%.o $(OUT)/libcore.a
	$(call link,-lcmocka $(SIDE_LIBS))

# The one part of listing that needs no httpd.
$(OUT)/unit/automaton_test: \
	$(addprefix $(OUT)/obj/src/visibility/match/,automaton.o regex.o path_template.o)

$(OUT)/unit/runner_test: SIDE_LIBS = -lseccomp
$(OUT)/unit/runner_test: $(addprefix $(OUT)/obj/src/runner/,channel.o integers.o sandbox.o) | $(RUNNER)

unit: $(UNIT_TESTS)
	@for test in $^; do \
		$$test >$$test.log 2>&1 || { cat $$test.log; exit 1; }; \
		echo "$$test: $$(grep -c '^\[ *OK \]' $$test.log) passed"; \
	done

suite: test-packages $(MODULE) $(RUNNER)
	$(SUITE_ENV) t/TEST $(TESTS)

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

# httpd itself is not instrumented, so the runtime is preloaded. It exits
# without freeing, so only the unit tests look for leaks.
sanitize: test-packages
	UBSAN_OPTIONS=print_stacktrace=1 $(MAKE) --no-print-directory test OUT=$(OUT)/sanitize \
		CPPFLAGS= CFLAGS='-O1 -g -fno-omit-frame-pointer $(SANITIZERS)' \
		SUITE_ENV="ASAN_OPTIONS=detect_leaks=0:allow_user_segv_handler=0 \
			SEZZLEE_PRELOAD=$$($(CC) -print-file-name=libasan.so)"

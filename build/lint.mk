# `make lint` checks every file; `make lint FILES='src/call/*'` only some.

# clang-tidy needs the headers that the tests and the fuzz targets include.
LINT_PACKAGES = git clang-format clang-tidy $(UNIT_PACKAGES) libclang-rt-dev \
	shellcheck libperl-critic-perl flake8

.PHONY: lint lint-packages format

lint-packages: build-packages
	@$(NEED_PACKAGES) $(LINT_PACKAGES)

lint: lint-packages $(OUT)/eslint/installed $(OUT)/eslint/eslint.config.mjs \
		$(OUT)/obj/prelude.inc
	@COMPILE_FLAGS="$(CORE_FLAGS) $(HTTPD_FLAGS) $(RUNNER_FLAGS)" build/lint $(FILES)

format: lint-packages
	git ls-files -co --exclude-standard $(FILES) | grep '\.[ch]$$' | xargs -r clang-format -i

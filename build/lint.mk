# `make lint` checks every file; `make lint FILES='src/call/*'` only some.

# clang-tidy needs the headers that the tests and the fuzz targets include.
LINT_PACKAGES = git clang-format clang-tidy $(UNIT_PACKAGES) libclang-rt-dev \
	shellcheck libperl-critic-perl flake8
ESLINT := $(OUT)/eslint/node_modules/.bin/eslint

.PHONY: lint lint-packages format

lint-packages: build-packages
	@$(NEED_PACKAGES) $(LINT_PACKAGES)

$(ESLINT): build/eslint/package.json build/eslint/eslint.config.mjs | node
	mkdir -p $(OUT)/eslint && cp $^ $(OUT)/eslint/
	cd $(OUT)/eslint && npm install --silent --no-audit --no-fund --ignore-scripts
	touch $@

lint: lint-packages $(ESLINT)
	@COMPILE_FLAGS='$(CORE_FLAGS) $(HTTPD_FLAGS) -It/unit' build/lint $(FILES)

format: lint-packages
	git ls-files -co --exclude-standard $(FILES) | grep '\.[ch]$$' | xargs -r clang-format -i

# npm packages, at the versions of their lock files: t/NAME/package.json and
# build/NAME/package.json are installed in out/NAME.

.PHONY: node

# Node.js from elsewhere than Debian will do, and conflicts with Debian's npm.
node:
	@command -v npm >/dev/null || $(NEED_PACKAGES) nodejs npm

npm_install = mkdir -p $(@D) && cp $^ $(@D) && cd $(@D) && \
	npm ci --loglevel=error --no-audit --no-fund --ignore-scripts && touch $(@F)

$(OUT)/%/installed: t/%/package.json t/%/package-lock.json | node
	$(call show,NPM,$<) $(npm_install)

$(OUT)/%/installed: build/%/package.json build/%/package-lock.json | node
	$(call show,NPM,$<) $(npm_install)

# Node.js looks for packages beside the script.
copy = mkdir -p $(@D) && cp $< $@

$(OUT)/%.mjs: t/%.mjs
	@$(copy)

$(OUT)/%.mjs: build/%.mjs
	@$(copy)

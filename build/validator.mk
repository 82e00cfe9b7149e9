# `make validator` has OpenAPI request validators from npm judge generated calls.

VALIDATOR_MODULES := $(OUT)/validator/node_modules

.PHONY: validator

$(VALIDATOR_MODULES)/.installed: t/validator/package.json | node
	mkdir -p $(OUT)/validator && cp $< $(OUT)/validator/
	cd $(OUT)/validator && npm install --silent --no-audit --no-fund --ignore-scripts
	touch $@

validator: $(MODULE) $(VALIDATOR_MODULES)/.installed
	@$(NEED_PACKAGES) $(SERVER_PACKAGES)
	NODE_PATH=$(abspath $(VALIDATOR_MODULES)) prove -It/lib t/validator/decode.t

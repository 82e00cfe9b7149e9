# `make validator` has OpenAPI request validators from npm judge generated calls.

.PHONY: validator

validator: $(MODULE) $(OUT)/validator/installed
	@$(NEED_PACKAGES) $(SERVER_PACKAGES)
	NODE_PATH=$(abspath $(OUT))/validator/node_modules prove -It/lib t/validator/decode.t

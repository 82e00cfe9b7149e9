# OpenAPI request validators and a router from npm judge generated calls.
#   make validator          with the paths of GitHub's document
#   make validator-corpus   the router alone, with those of six more APIs

VALIDATE = NODE_PATH=$(abspath $(OUT))/validator/node_modules prove -It/lib
ROUTED_APIS := discourse.local gitea.io gitlab.com googleapis.com/compute \
	googleapis.com/firebase twilio.com/api

.PHONY: validator validator-corpus

validator: $(MODULE) $(OUT)/validator/installed $(OUT)/corpus/github/installed
	@$(NEED_PACKAGES) $(SERVER_PACKAGES)
	$(VALIDATE) t/validator/*.t :: \
		$(OUT)/corpus/github/node_modules/@octokit/openapi/generated/api.github.com.json

validator-corpus: $(MODULE) $(OUT)/validator/installed $(OUT)/corpus/large/installed
	@$(NEED_PACKAGES) $(SERVER_PACKAGES)
	$(VALIDATE) -v t/validator/routes.t :: $(ROUTED_APIS:%=$(LARGE_CORPUS)/%.json)

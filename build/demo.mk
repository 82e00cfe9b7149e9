DEMO_PACKAGES = $(SERVER_PACKAGES) openssl libapache2-mod-auth-openidc

.PHONY: demo serve demo-packages

demo-packages:
	@$(NEED_PACKAGES) $(BUILD_PACKAGES) $(DEMO_PACKAGES) $(RUNNER_PACKAGES)

demo: demo-packages $(MODULE) $(RUNNER)
	@build/demo

serve: demo-packages $(MODULE) $(RUNNER)
	@build/demo --serve

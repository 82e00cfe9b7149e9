DEMO_PACKAGES = $(SERVER_PACKAGES) openssl libapache2-mod-auth-openidc

.PHONY: demo serve demo-packages

demo-packages:
	@$(NEED_PACKAGES) $(BUILD_PACKAGES) $(DEMO_PACKAGES)

demo: demo-packages $(MODULE)
	@build/demo

serve: demo-packages $(MODULE)
	@build/demo --serve

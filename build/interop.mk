# `make interop` runs real clients, the conformance suite, an authorization
# server, a browser and promtool against the module, all on loopback.
# `make interop TESTS=t/interop/oauth.t` runs one file.

INTEROP := $(OUT)/interop
INTEROP_SCRIPTS := $(patsubst t/interop/%,$(INTEROP)/%,$(wildcard t/interop/*.mjs))
# promtool comes with prometheus.
INTEROP_PACKAGES = $(SERVER_PACKAGES) openssl libapache2-mod-auth-openidc \
	libapache2-mod-php chromium fonts-dejavu-core prometheus

# For t/store.t.
TEST_PACKAGES += memcached

.PHONY: interop

$(INTEROP)/installed: t/interop/package.json | node
	mkdir -p $(@D) && cp $< $(@D)/
	cd $(@D) && npm install --silent --no-audit --no-fund --ignore-scripts
	touch $@

# Node.js looks for packages beside the script.
$(INTEROP)/%.mjs: t/interop/%.mjs
	@mkdir -p $(@D) && cp $< $@

interop: $(MODULE) $(INTEROP)/installed $(INTEROP_SCRIPTS)
	@$(NEED_PACKAGES) $(INTEROP_PACKAGES)
	prove -It/lib -It/interop $(or $(TESTS),t/interop)

# `make interop` runs real clients, the conformance suite, an authorization
# server, a browser and promtool against the module, all on loopback.
# `make interop TESTS=t/interop/oauth.t` runs one file.

INTEROP := $(OUT)/interop
INTEROP_SCRIPTS := $(patsubst t/%,$(OUT)/%,$(wildcard t/interop/*.mjs))
# promtool comes with prometheus.
INTEROP_PACKAGES = $(SERVER_PACKAGES) openssl libapache2-mod-auth-openidc \
	libapache2-mod-php chromium fonts-dejavu-core prometheus \
	wordpress mariadb-server-core php-cli php-mysql postgresql-15 curl

.PHONY: interop

# The conformance suite and the Inspector need Node.js 22; Debian 12 has 18.
$(INTEROP)/nodejs/bin/node: | node
	@if node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)'; then \
		mkdir -p $(@D) && ln -sf "$$(node -p process.execPath)" $@; \
	elif command -v micromamba >/dev/null; then \
		echo 'Installing from conda-forge: nodejs'; \
		$(call conda_install,$(INTEROP)/nodejs,nodejs=22.22.3); \
	else \
		echo 'make interop needs Node.js 22 or later in PATH, or micromamba to install it.' >&2; \
		exit 1; \
	fi

interop: $(INTEROP)/nodejs/bin/node $(MODULE) $(INTEROP)/installed $(INTEROP_SCRIPTS) \
		$(OUT)/corpus/github/installed $(INTEROP)/postgraphile/installed applications
	@$(NEED_PACKAGES) $(INTEROP_PACKAGES)
	prove -It/lib -It/interop $(or $(TESTS),t/interop)

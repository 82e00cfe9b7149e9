# Installing through apxs, and the Debian package.

MODULES_DIR = $(call apxs,LIBEXECDIR)
INSTALLED_SYNC = $(PREFIX)/sbin/sezzlee-sync
# Only Debian's layout has this directory, for a2enmod.
AVAILABLE_DIR = $(wildcard $(call apxs,SYSCONFDIR)/mods-available)

.PHONY: install uninstall deb deb-test

install: all
	$(if $(HAS_ENGINE),install -D $(RUNNER) $(DESTDIR)$(INSTALLED_RUNNER))
	install -D support/sezzlee-sync $(DESTDIR)$(INSTALLED_SYNC)
	mkdir -p $(DESTDIR)$(MODULES_DIR)
	$(APXS) -i -S LIBEXECDIR=$(DESTDIR)$(MODULES_DIR) -n sezzlee $(MODULE)
	@if [ -n '$(AVAILABLE_DIR)' ]; then \
		install -D -m 644 -t $(DESTDIR)$(AVAILABLE_DIR) conf/sezzlee.load && \
		cp -n conf/sezzlee.conf $(DESTDIR)$(AVAILABLE_DIR) && \
		echo 'Enable it with: a2enmod sezzlee'; \
	else \
		echo 'Add to httpd.conf: LoadModule sezzlee_module $(MODULES_DIR)/mod_sezzlee.so'; \
	fi

uninstall:
	rm -f $(DESTDIR)$(MODULES_DIR)/mod_sezzlee.so $(DESTDIR)$(INSTALLED_RUNNER) \
		$(DESTDIR)$(INSTALLED_SYNC) \
		$(addprefix $(DESTDIR),$(AVAILABLE_DIR:%=%/sezzlee.load))

# Built from a copy, since dpkg-buildpackage cleans the tree and writes above it.
deb:
	@$(NEED_PACKAGES) $(BUILD_PACKAGES) $(RUNNER_PACKAGES) build-essential debhelper
	rm -rf $(OUT)/deb $(OUT)/*.deb && mkdir -p $(OUT)/deb/source
	cp -R Makefile *.c *.md build conf debian docs src support $(OUT)/deb/source
	cd $(OUT)/deb/source && env -u MAKEFLAGS -u OUT dpkg-buildpackage --build=binary --no-sign
	mv $(OUT)/deb/libapache2-mod-sezzlee_*.deb \
		$(OUT)/deb/libapache2-mod-sezzlee-script_*.deb $(OUT)

deb-test: deb $(MODULE) $(RUNNER) demo-packages
	@$(NEED_PACKAGES) lintian
	prove -It/lib t/package

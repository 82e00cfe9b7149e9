# Real applications for the tests in t/interop, from conda-forge.
# t/interop/Applications.pm starts them.

APPLICATIONS := $(OUT)/applications

APPLICATION_gitea := gitea=1.25.5
APPLICATION_python := python=3.12 jupyterhub-base=5.4.6 fastapi-core=0.136.3 uvicorn=0.54.0 \
	python-multipart=0.0.32

.PHONY: applications

applications: $(APPLICATIONS)/gitea/ready $(APPLICATIONS)/python/ready \
	$(APPLICATIONS)/jupyterhub/rest-api.yml

$(APPLICATIONS)/%/ready:
	@echo 'Installing from conda-forge: $(APPLICATION_$*)'
	@$(call conda_install,$(@D),$(APPLICATION_$*)) && touch $@

# JupyterHub's OpenAPI document comes only with its source. Debian 13 has 5.2.
$(APPLICATIONS)/jupyterhub/rest-api.yml:
	@$(NEED_PACKAGES) xz-utils
	@build/debian-source trixie jupyterhub $(@D)
	@tar -xOf $(@D)/*.orig.tar.xz --wildcards '*/docs/source/_static/rest-api.yml' >$@

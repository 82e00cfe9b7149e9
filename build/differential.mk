# The long run of t/differential.t: listed decisions against httpd's answers.
# SEED=random prints the seed that it takes.

CASES ?= 100000
SEED ?= 1

TEST_PACKAGES += libapache2-mod-wsgi-py3

.PHONY: differential

differential: test-packages $(MODULE)
	SEZZLEE_CASES=$(CASES) SEZZLEE_SEED=$(SEED) prove -v -It/lib t/differential.t

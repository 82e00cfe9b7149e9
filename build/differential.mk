# The long run of t/differential.t: listed decisions against httpd's answers.

CASES ?= 100000
SEED ?= 1

.PHONY: differential

differential: test-packages $(MODULE)
	SEZZLEE_CASES=$(CASES) SEZZLEE_SEED=$(SEED) prove -v -It/lib t/differential.t

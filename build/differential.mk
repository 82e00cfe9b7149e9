# The long run of t/differential.t: listed decisions against httpd's answers.

# t/visibility_identity.t keeps its users in a database.
TEST_PACKAGES += sqlite3

# The one part of src/authz that needs no httpd.
$(OUT)/unit/language_test: $(addprefix $(OUT)/obj/src/authz/,language.o regex.o template.o)

CASES ?= 100000
SEED ?= 1

.PHONY: differential

differential: $(MODULE)
	@$(NEED_PACKAGES) $(SERVER_PACKAGES)
	SEZZLEE_CASES=$(CASES) SEZZLEE_SEED=$(SEED) prove -v -It/lib t/differential.t

# Loads real OpenAPI documents from npm and checks every tool; see t/corpus.
#   make corpus          both corpora
#   make corpus-small    @readme/oas-examples alone

LIST_TOOLS := $(OUT)/list_tools

$(LIST_TOOLS): $(OUT)/obj/t/corpus/list_tools.o $(OUT)/libcore.a
	$(call show,LD,$@) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(CORE_LIBS) -o $@

# The status page carries its style sheet in the module.

STATUS_STYLE := $(OUT)/obj/status_style.inc

$(STATUS_STYLE): src/status/status.css
	@$(embed)

$(OUT)/obj/src/status/status_page.o: SIDE_FLAGS += -I$(OUT)/obj
$(OUT)/obj/src/status/status_page.o lint: $(STATUS_STYLE)

# `make bench` measures speed, footprint and search quality beside the peers.
# docs/performance.md explains ROWS, ROUNDS and SEARCH_DATA.

BENCH_PACKAGES = $(SERVER_PACKAGES) wrk nghttp2-client valgrind redis-server \
	libapache2-mod-auth-openidc libyaml-libyaml-perl
BENCH_SDK := $(addprefix $(OUT)/bench/peers/,installed sdk.mjs)
BENCH_FASTMCP := $(OUT)/bench/fastmcp/bin/fastmcp

.PHONY: bench

$(OUT)/bench/rank: $(OUT)/obj/t/bench/rank.o $(OUT)/libcore.a
	$(call link)

$(BENCH_FASTMCP):
	@command -v micromamba >/dev/null || { \
		echo 'make bench needs micromamba in PATH, to install FastMCP.' >&2; exit 1; }
	$(call conda_install,$(OUT)/bench/fastmcp,fastmcp=3.1.0)

# $(call for_rows,GROUPS,PREREQUISITES): only if one of the groups is to run.
for_rows = $(if $(if $(ROWS),$(filter $1,$(ROWS)),all),$2)

bench: $(MODULE) $(patsubst %,$(OUT)/corpus/%/installed,small github) \
		$(call for_rows,graph schemas startup quality,$(OUT)/corpus/large/installed) \
		$(call for_rows,peers startup quality,$(BENCH_FASTMCP)) \
		$(call for_rows,peers,$(BENCH_SDK)) \
		$(call for_rows,toolbox,$(OUT)/bench/toolbox/installed) \
		$(call for_rows,quality,$(OUT)/bench/rank) \
		$(call for_rows,tokens,applications)
	@$(NEED_PACKAGES) $(BENCH_PACKAGES)
	@SEZZLEE_OUT=$(OUT) t/bench/run $(ROWS)

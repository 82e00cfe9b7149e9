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

bench: $(MODULE) $(OUT)/bench/rank $(BENCH_SDK) $(BENCH_FASTMCP) \
		$(patsubst %,$(OUT)/corpus/%/installed,small large github)
	@$(NEED_PACKAGES) $(BENCH_PACKAGES)
	@t/bench/run $(ROWS)

# `make bench` measures speed, footprint and search quality beside the peers.
# docs/performance.md explains ROWS, ROUNDS and SEARCH_DATA.

BENCH_PACKAGES = $(SERVER_PACKAGES) wrk nghttp2-client valgrind redis-server \
	libapache2-mod-auth-openidc libyaml-libyaml-perl
BENCH_SDK := $(OUT)/bench/sdk/sdk.mjs
BENCH_FASTMCP := $(OUT)/bench/fastmcp/bin/fastmcp

.PHONY: bench

$(OUT)/bench/rank: $(OUT)/obj/t/bench/rank.o $(OUT)/libcore.a
	@mkdir -p $(@D)
	$(call show,LD,$@) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(CORE_LIBS) -o $@

$(BENCH_SDK): t/bench/peers/package.json t/bench/peers/sdk.mjs | node
	mkdir -p $(@D) && cp $^ $(@D)/
	cd $(@D) && npm install --silent --no-audit --no-fund --ignore-scripts

$(BENCH_FASTMCP):
	@command -v micromamba >/dev/null || { \
		echo 'make bench needs micromamba in PATH, to install FastMCP.' >&2; exit 1; }
	micromamba create -q -y -p $(abspath $(OUT))/bench/fastmcp -c conda-forge fastmcp=3.1.0

bench: $(MODULE) $(OUT)/bench/rank $(BENCH_SDK) $(BENCH_FASTMCP) \
		$(patsubst %,$(OUT)/corpus/%/installed,small large github)
	@$(NEED_PACKAGES) $(BENCH_PACKAGES)
	@t/bench/run $(ROWS)

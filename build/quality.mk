# What `make bench ROWS=quality` needs beyond build/bench.mk.

bench: $(OUT)/tokenizer/installed $(OUT)/tokenizer/count.mjs

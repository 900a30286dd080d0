$(BUILD)/bench/load: $(BUILD)/obj/tests/bench/load.o
$(BUILD)/bench/large_host: $(call objects,obj,tests/bench/large_host.c \
	$(filter-out %/default.c,$(wildcard tests/sim/*.c))) $(BUILD)/obj/libmemstall.a
$(BUILD)/bench/large_host: BENCH_LIBS = $(LIBS)
$(BUILD)/bench/load $(BUILD)/bench/large_host:
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(BENCH_LIBS)

.PHONY: bench bench-programs
bench-programs: all programs $(BUILD)/bench/load $(BUILD)/bench/large_host
bench: ## Measure beside perf and node_exporter (root, 20 minutes); $ARGS picks benchmarks
	@scripts/install-packages test
	@$(MAKE) $(ALL_CORES) -s bench-programs
	@BUILD=$(BUILD) MAKE='$(MAKE)' $(PYTHON) tests/bench/run.py $(ARGS)

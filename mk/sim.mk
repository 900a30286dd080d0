# The test-only daemon: every command, on a simulated machine. See tests/sim/README.md.
$(BUILD)/memstall-sim: $(call objects,obj,$(CMD_SOURCES) $(wildcard tests/sim/*.c)) \
		$(BUILD)/obj/libmemstall.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

.PHONY: sim test-programs
sim: $(BUILD)/memstall-sim ## Build the test-only daemon, which runs on a simulated machine
test-programs: $(BUILD)/memstall-sim

FAULTY := malloc calloc realloc reallocarray strdup strndup catalog_load catalog_free
$(BUILD)/unit/test_sim_faults: private UNIT_LDFLAGS := $(FAULTY:%=-Wl,--wrap=%)

.PHONY: accuracy
accuracy: $(BUILD)/unit/test_sim_accuracy ## Print the simulated error of a count against its coverage
	@$< --table

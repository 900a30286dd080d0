# The test-only daemon: every command, on a simulated machine. See tests/sim/README.md.
$(BUILD)/memstall-sim: $(call objects,obj,$(CMD_SOURCES) $(wildcard tests/sim/*.c)) \
		$(BUILD)/obj/libmemstall.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

SIM_DATA := $(sort $(wildcard tests/sim/data/*.yaml))
$(BUILD)/gen/sim_data.inc: $(SIM_DATA)
	@mkdir -p $(@D)
	@$(call catalog_embed,$^) >$@

$(foreach kind,obj san,$(call objects,$(kind),tests/sim/model_data.c)): $(BUILD)/gen/sim_data.inc

.PHONY: sim test-programs
sim: $(BUILD)/memstall-sim ## Build the test-only daemon, which runs on a simulated machine
test-programs: $(BUILD)/memstall-sim

ACCURACY := test_sim_accuracy test_sim_bursts
.PHONY: accuracy
accuracy: ## Print the simulated errors that docs/limits.md gives, in five minutes
	@$(MAKE) $(ALL_CORES) -s BUILD=$(BUILD)/fast SANITIZE=-O2 $(ACCURACY:%=$(BUILD)/fast/unit/%)
	@for table in $(ACCURACY); do $(BUILD)/fast/unit/$$table --table || exit; echo; done

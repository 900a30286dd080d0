# The real collector on seeded hosts where something slows a workload; see tests/rules/cause_score.py.
$(BUILD)/rules/cause_host: $(call objects,obj,$(wildcard tests/rules/cause_*.c) \
		$(filter-out %/default.c,$(wildcard tests/sim/*.c))) $(BUILD)/obj/libmemstall.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

.PHONY: causes test-programs
test-programs: $(BUILD)/rules/cause_host
causes: $(BUILD)/rules/cause_host ## Score the alerts' causes on simulated hosts, which takes minutes; takes $ARGS
	BUILD=$(BUILD) $(PYTHON) tests/rules/cause_score.py $(ARGS)

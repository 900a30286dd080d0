# Each tests/unit/test_*.c is a cmocka program, built with ASan and UBSan.
UNITS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/test_*.c))
SUPPORT_SOURCES := $(wildcard tests/support/*.c) $(filter-out %/default.c,$(wildcard tests/sim/*.c))

$(BUILD)/san/libsupport.a: $(call objects,san,$(SUPPORT_SOURCES))

$(BUILD)/unit/%: $(BUILD)/san/tests/unit/%.o $(BUILD)/san/libsupport.a $(BUILD)/san/libmemstall.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(LDFLAGS) $(UNIT_LDFLAGS) -o $@ $^ $(LIBS) $(shell $(PKG_CONFIG) --libs cmocka)

.PHONY: test-unit
test-unit: $(UNITS) ## Run the unit and simulation tests only
	@status=0; for unit in $^; do $$unit || status=1; done; exit $$status

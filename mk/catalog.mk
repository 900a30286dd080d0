# The catalog's YAML files become C string literals. Only sed runs, so cross-compiling works.
CATALOG_DATA := collector/perf/catalog/data
CATALOG_CORES := $(sort $(wildcard $(CATALOG_DATA)/*.yaml))

# Prints the file $(1) as C string literals.
embed = sed -e 's/\r$$//' -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' $(1)

# Prints an initialiser of struct catalog_file for each of the files $(1).
catalog_embed = for file in $(1); do \
		printf '{"%s", ""\n' "$$(basename $$file .yaml)"; \
		$(call embed,$$file); \
		echo '},'; \
	done

# The folder is a prerequisite so that removing a file is noticed too.
$(BUILD)/gen/catalog_cores.inc: $(CATALOG_CORES) $(CATALOG_DATA)
	@mkdir -p $(@D)
	@$(call catalog_embed,$(CATALOG_CORES)) >$@

$(BUILD)/gen/catalog_presets.inc: collector/perf/catalog/presets.yaml
	@mkdir -p $(@D)
	@$(call catalog_embed,$<) >$@

$(foreach kind,obj san,$(call objects,$(kind),collector/perf/catalog/catalog.c)): \
	$(BUILD)/gen/catalog_cores.inc $(BUILD)/gen/catalog_presets.inc

$(BUILD)/catalog-dump: $(BUILD)/obj/tests/catalog/dump.o $(BUILD)/obj/libmemstall.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

.PHONY: test-programs signals-page
test-programs: $(BUILD)/catalog-dump

signals-page: $(BUILD)/catalog-dump ## Write docs/signals.md from the catalog
	$< | $(PYTHON) tests/catalog/signals_page.py >$(BUILD)/gen/signals.md
	cp $(BUILD)/gen/signals.md docs/signals.md

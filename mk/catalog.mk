# The catalog's YAML files become C string literals. Only sed and awk run, so cross-compiling works.
CATALOG_DATA := collector/perf/catalog/data
CATALOG_GLOBS := collector/perf/catalog/globs.awk
CATALOG_CORES := $(sort $(wildcard $(CATALOG_DATA)/*.yaml))

# Prints the file $(1) as C string literals.
embed = sed -e 's/\r$$//' -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' $(1)

# Prints an initialiser of struct catalog_file for each of the files $(1).
catalog_embed = for file in $(1); do \
		printf '{"%s", ""\n' "$$(basename $$file .yaml)"; \
		$(call embed,$$file); \
		echo ', ""'; \
		awk -f $(CATALOG_GLOBS) $$file; \
		echo '},'; \
	done

# The folder is a prerequisite so that removing a file is noticed too.
$(BUILD)/gen/catalog_cores.inc: $(CATALOG_CORES) $(CATALOG_DATA) $(CATALOG_GLOBS)
	@mkdir -p $(@D)
	@$(call catalog_embed,$(CATALOG_CORES)) >$@

$(BUILD)/gen/catalog_%.inc: collector/perf/catalog/%.yaml $(CATALOG_GLOBS)
	@mkdir -p $(@D)
	@$(call catalog_embed,$<) >$@

$(foreach kind,obj san,$(call objects,$(kind),collector/perf/catalog/catalog.c)): \
	$(patsubst %,$(BUILD)/gen/catalog_%.inc,cores presets architectural)

$(BUILD)/catalog-dump: $(BUILD)/obj/tests/catalog/dump.o $(BUILD)/obj/libmemstall.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

.PHONY: test-programs signals-page
test-programs: $(BUILD)/catalog-dump

signals-page: $(BUILD)/catalog-dump ## Write docs/signals.md from the catalog
	$< | $(PYTHON) tests/catalog/signals_page.py >$(BUILD)/gen/signals.md
	cp $(BUILD)/gen/signals.md docs/signals.md

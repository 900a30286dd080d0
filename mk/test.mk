# Other files add what their end-to-end tests need as prerequisites of test-programs.
PYTEST = BUILD=$(BUILD) $(PYTHON) -m pytest -p no:cacheprovider -ra

.PHONY: test test-programs test-e2e test-guest guest-programs unit-programs
test: ## Install what is lacking, then run the lint and every test that can run here
	@scripts/install-packages test
	@$(MAKE) $(ALL_CORES) -s all
	@BUILD=$(BUILD) MAKE='$(MAKE)' $(PYTHON) tests/run_all.py

unit-programs: $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/test_*.c))
test-programs: all programs

test-e2e: test-programs ## Run the end-to-end tests only; $ARGS go to pytest
	$(PYTEST) tests/e2e $(ARGS)

test-guest: ## Run the tests in the emulated arm64 guest only; $ARGS go to pytest
	$(PYTEST) tests/guest $(ARGS)

# Cross-builds, and lays out in $(BUILD)/arm64/root what the guest copies over its own root.
guest-programs:
	cross=$$(tests/guest/run-guest --env) && eval "$$cross" && \
	$(MAKE) $(ALL_CORES) BUILD=$(BUILD)/arm64 CC="$(filter ccache,$(CC)) $$CC" AR="$$AR" \
		CFLAGS='-O2 -g' CPPFLAGS= LDFLAGS= DESTDIR=$(BUILD)/arm64/root PREFIX=/usr install programs

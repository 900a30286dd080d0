# LINT_FILES narrows the check, as in: make lint LINT_FILES="cmd/main.c tests/e2e/test_http.py"
LINT_FILES ?= $(sort $(shell find . \( -name .git -o -name build -o -name node_modules \) -prune \
	-o -type f -printf '%P\n'))
LINT_C = $(filter %.c %.h,$(LINT_FILES))
LINT_TIDY = $(filter-out %.bpf.c,$(filter %.c,$(LINT_FILES)))
LINT_PYTHON = $(filter %.py,$(LINT_FILES))
LINT_TYPED = $(filter-out tests/%,$(LINT_PYTHON))
LINT_SHELL = $(shell grep -lIE '^.!/(usr/)?bin/(env )?(ba|busybox )?sh' /dev/null \
	$(filter-out %.c %.h %.py %.md,$(LINT_FILES))) $(filter %.bash,$(LINT_FILES))

# Each version of these two lays code out differently and has checks of its own.
CLANG_FORMAT ?= clang-format-14
CLANG_TIDY ?= clang-tidy-14

.PHONY: lint check-format lint-clang lint-rest format
lint: lint-clang lint-rest ## Check formatting, lint, and compile the source with warnings as errors

check-format:
	$(if $(LINT_C),$(CLANG_FORMAT) --dry-run -Werror $(LINT_C))

lint-clang: all check-format
	$(if $(LINT_TIDY),printf '%s\n' $(LINT_TIDY) | xargs -P $$(nproc) -I{} \
		$(CLANG_TIDY) --quiet {} -- $(BASE_CFLAGS) -Werror -fno-caret-diagnostics)

lint-rest:
	$(if $(LINT_SHELL:=),shellcheck $(LINT_SHELL))
	$(if $(LINT_PYTHON),$(PYTHON) -m flake8 $(LINT_PYTHON))
	$(if $(LINT_TYPED),$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy $(LINT_TYPED))
	$(MAKE) BUILD=$(BUILD)/strict WERROR=-Werror all

format: ## Reformat the C files
	$(CLANG_FORMAT) -i $(LINT_C)

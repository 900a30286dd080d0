# Plain `make` installs nothing, but says what is missing before the compiler does.
DEPENDENCIES := $(BUILD)/gen/dependencies-found

$(DEPENDENCIES):
	@missing=; \
	for p in $(PACKAGES) libcurl; do \
		$(PKG_CONFIG) --exists $$p 2>/dev/null || missing="$$missing $$p"; done; \
	$(CC) $(CPPFLAGS) -E -include perfmon/pfmlib.h - </dev/null >/dev/null 2>&1 || \
		missing="$$missing libpfm4"; \
	for p in $(firstword $(CC)) $(firstword $(CLANG)) $(BPFTOOL) $(PKG_CONFIG); do \
		command -v $$p >/dev/null || missing="$$missing $$p"; done; \
	[ -z "$$missing" ] || { \
		echo "To build, memstall lacks:$$missing"; \
		echo "\`make run\` or \`make packages\` installs them on Debian and Ubuntu, as:"; \
		echo "  $$(scripts/install-packages --list build)"; exit 1; } >&2
	@mkdir -p $(@D) && touch $@

$(call objects,obj,$(LIB_SOURCES) $(CMD_SOURCES) $(REAL_KERNEL)) $(BPF_OBJECTS): | $(DEPENDENCIES)

# pkg-config is asked as a makefile is read, so what follows an installation is a sub-make.
ALL_CORES = $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) --no-print-directory

.PHONY: packages run
packages: ## Install the packages that the build lacks (Debian, Ubuntu)
	@scripts/install-packages build

run: packages ## Install what is lacking, build, and start the daemon as root, with $ARGS
	@$(MAKE) $(ALL_CORES) all
	@if [ "$$(id -u)" != 0 ] && command -v sudo >/dev/null; then \
		echo "Counting on every CPU takes privileges, so the daemon starts with sudo."; \
		sudo=sudo; fi; \
	exec $$sudo $(BUILD)/memstall $(ARGS)

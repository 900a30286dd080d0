# Each tests/fuzz/fuzz_*.c is a libFuzzer target. The tests link it with replay.c instead.
FUZZ_TARGETS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(sort $(wildcard tests/fuzz/fuzz_*.c)))
FUZZ_SECONDS ?= 300
FUZZ_DRIVER = $(BUILD)/san/tests/fuzz/replay.o

$(BUILD)/fuzzers/%: $(BUILD)/san/tests/fuzz/fuzz_%.o $(FUZZ_DRIVER) $(BUILD)/san/libsupport.a \
		$(BUILD)/san/libmemstall.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(if $(FUZZ_DRIVER),,-fsanitize=fuzzer) $(LDFLAGS) -o $@ $^ $(LIBS)

.PHONY: fuzz fuzzers libfuzzers test-programs
test-programs: fuzzers
fuzzers: $(addprefix $(BUILD)/fuzzers/,$(FUZZ_TARGETS))

libfuzzers:
	$(MAKE) BUILD=$(BUILD)/fuzz CC="$(filter ccache,$(CC)) $(CLANG)" FUZZ_DRIVER= \
		SANITIZE="$(SANITIZE) -fsanitize=fuzzer-no-link" fuzzers

fuzz: libfuzzers ## Fuzz each of $FUZZ_TARGETS (all) for $FUZZ_SECONDS (300)
	@tests/fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

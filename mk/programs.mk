# Each tests/programs/*.c is a small workload or competitor. All but load_hook stand alone.
PROGRAMS := $(patsubst tests/programs/%.c,$(BUILD)/programs/%,$(wildcard tests/programs/*.c))

$(BUILD)/programs/load_hook: $(BUILD)/obj/libmemstall.a
$(BUILD)/programs/load_hook: PROGRAM_LIBS = $(LIBS)
$(BUILD)/programs/%: $(BUILD)/obj/tests/programs/%.o
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(PROGRAM_LIBS) -lm

.PHONY: programs
programs: $(PROGRAMS)

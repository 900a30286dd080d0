# The tests' way to resolve thousands of event names in one process.
$(BUILD)/programs/resolve_events: $(call objects,obj,$(REAL_KERNEL)) $(BUILD)/obj/libmemstall.a
$(BUILD)/programs/resolve_events: PROGRAM_LIBS = $(LIBS)

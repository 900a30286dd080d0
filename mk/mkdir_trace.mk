# The program on the cgroup_mkdir tracepoint is built and embedded as the hook is in bpf.mk.
MKDIR_OBJECT := $(BUILD)/gen/mkdir.bpf.o

$(MKDIR_OBJECT): collector/kernel/bpf/mkdir.bpf.c collector/kernel/bpf/mkdir_abi.h
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -c -o $@ $<

BASE_CFLAGS += -DMKDIR_OBJECT='"$(MKDIR_OBJECT)"'
$(BUILD)/obj/collector/kernel/linux_mkdir_trace.o: $(MKDIR_OBJECT)
$(BUILD)/san/collector/kernel/linux_mkdir_trace.o: $(MKDIR_OBJECT)

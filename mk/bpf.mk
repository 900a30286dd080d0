# The BPF object is the same for every little-endian CPU, and is embedded in the binary.
BPF_OBJECT := $(BUILD)/gen/hook.bpf.o
BPF_CFLAGS = -target bpfel -mcpu=v3 -O2 -g -std=gnu11 -Wall $(WERROR) -I. \
	-fdebug-prefix-map=$(CURDIR)=. -idirafter /usr/include/$(shell uname -m)-linux-gnu

$(BPF_OBJECT): collector/kernel/bpf/hook.bpf.c $(wildcard collector/kernel/bpf/*.h)
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -c -o $@ $<

BASE_CFLAGS += -DHOOK_OBJECT='"$(BPF_OBJECT)"'
$(BUILD)/obj/collector/kernel/linux_hook.o $(BUILD)/san/collector/kernel/linux_hook.o: $(BPF_OBJECT)

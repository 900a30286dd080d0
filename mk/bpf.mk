# Each BPF object is the same for every little-endian CPU. bpftool turns it into a skeleton: a header
# that embeds the object and has a field for each of its maps and programs.
BPF_OBJECTS := $(BUILD)/gen/hook.bpf.o $(BUILD)/gen/mkdir.bpf.o
BPF_CFLAGS = -target bpfel -mcpu=v3 -O2 -g -std=gnu11 -Wall $(WERROR) -I. \
	-fdebug-prefix-map=$(CURDIR)=. -idirafter /usr/include/$(shell uname -m)-linux-gnu

# Debian has bpftool in /usr/sbin, which a user's PATH lacks. Ubuntu has a script there that wants
# the tools of the running kernel, though those of any kernel will do.
BPFTOOL ?= $(firstword $(wildcard /usr/lib/linux-tools/*/bpftool /usr/sbin/bpftool) bpftool)

$(BUILD)/gen/%.bpf.o: collector/kernel/bpf/%.bpf.c $(wildcard collector/kernel/bpf/*.h)
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -c -o $@ $<

$(BUILD)/gen/%.skel.h: $(BUILD)/gen/%.bpf.o
	$(BPFTOOL) gen skeleton $< name memstall_$* >$@

$(BUILD)/obj/collector/kernel/linux_bpf.o $(BUILD)/san/collector/kernel/linux_bpf.o: \
	$(BPF_OBJECTS:.bpf.o=.skel.h)
